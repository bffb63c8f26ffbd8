local function moved(...) return table.concat(table.move({ 1, 2, 3, 4 }, ...), " ") end
print(moved(1, 3, 2), moved(2, 4, 1), moved(1, 4, 5), moved(1, 4, 1), moved(3, 2, 1))
-- expect: 1 1 2 3	2 3 4 4	1 2 3 4 1 2 3 4	1 2 3 4	1 2 3 4
print(moved(2, 3, 2, { "a" }), moved(1, 0, 1, { "a" })) -- expect: a 2 3	a
print(#table.move({}, 1, 2, 3, { 1, 2, 3, 4 }), table.move({ [-1] = "x" }, -1, 0, 10)[10])
-- expect: 2	x

local max = math.maxinteger
print(table.move({ "a", "b" }, 1, 2, max - 1)[max]) -- expect: b
print(pcall(table.move, {}, 1, 3, max - 1))
-- expect: false	bad argument #4 to 'table.move' (destination wrap around)
print(pcall(table.move, {}, -1, max, 1))
-- expect: false	bad argument #3 to 'table.move' (too many elements to move)
print(pcall(table.move, {}, 1, 2, 1, "text"))
-- expect: false	bad argument #5 to 'table.move' (table expected, got string)
