local a, b, c = 1, 2
print(a, b, c) -- expect: 1	2	nil
a, b, c = b, c, a
print(a, b, c) -- expect: 2	nil	1
a, b = 1, 2, print("extra values are evaluated") -- expect: extra values are evaluated
a, b, c = (function() return "x", "y" end)()
print(a, b, c) -- expect: x	y	nil

-- All operands are read before anything is assigned.
local list, index = {}, 1
index, list[index] = 2, "first"
list[index], index = "second", 3
print(list[1], list[2], list[3]) -- expect: first	second	nil
local old = list
list.field, list, list.other = "f", {}, "o"
print(old.field, old.other, next(list)) -- expect: f	o	nil
old[1], old[2] = old[2], old[1]
print(old[1], old[2]) -- expect: second	first

local function through_upvalues()
  list, list[index], index = old, "kept", 9
end
local before = list
through_upvalues()
print(before[3], list == old, index) -- expect: kept	true	9

-- A variable may appear on both sides of its own assignment.
local x = 1
x = { x, x + 1 }
x = x[2] .. x[1] .. #x
x = tostring(x) and x or nil
print(x) -- expect: 212
