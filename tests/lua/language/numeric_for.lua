local function passes(first, last, step)
  local seen = {}
  for value = first, last, step do seen[#seen + 1] = value end
  return "[" .. table.concat(seen, " ") .. "]"
end
print(passes(1, 3, 1), passes(3, 1, -1), passes(1, 6, 2), passes(2, 1, 1), passes(1, 2, -1))
-- expect: [1 2 3]	[3 2 1]	[1 3 5]	[]	[]
print(passes(1.0, 3, 1), passes(1, 2, 0.5), passes(1, 0, -0.5), passes(1.5, 1, 1))
-- expect: [1.0 2.0 3.0]	[1.0 1.5 2.0]	[1.0 0.5 0.0]	[]
print(passes(1, 2.9, 1), passes(-1, -2.9, -1), passes(1, 0 / 0, 1)) -- expect: [1 2]	[-1 -2]	[]
print(passes(1.0, 0 / 0, 1)) -- expect: [1.0]

-- The ends of the integers do not wrap.
local max, min = math.maxinteger, math.mininteger
print(passes(max - 1, max, 1)) -- expect: [9223372036854775806 9223372036854775807]
print(passes(min + 1, min, -1)) -- expect: [-9223372036854775807 -9223372036854775808]
print(passes(max, math.huge, 1), passes(min, -math.huge, -1))
-- expect: [9223372036854775807]	[-9223372036854775808]
print(passes(max, -math.huge, 1), passes(min, math.huge, -1), passes(min, -1e100, 1))
-- expect: []	[]	[]
print(passes(min, max, max)) -- expect: [-9223372036854775808 -1 9223372036854775806]
print(passes(max, min, min)) -- expect: [9223372036854775807 -1]

for _, bounds in ipairs({ { 1, 2, 0 }, { 1.0, 2, 0.0 }, { {}, 2, 1 }, { 1, nil, 1 }, { 1, 2, "x" } }) do
  print(pcall(passes, table.unpack(bounds, 1, 3)))
end
-- expect: false	tests/lua/language/numeric_for.lua:3: 'for' step is zero
-- expect: false	tests/lua/language/numeric_for.lua:3: 'for' step is zero
-- expect: false	tests/lua/language/numeric_for.lua:3: bad 'for' initial value (number expected, got table)
-- expect: false	tests/lua/language/numeric_for.lua:3: bad 'for' limit (number expected, got nil)
-- expect: false	tests/lua/language/numeric_for.lua:3: bad 'for' step (number expected, got string)

-- The bounds are read once, and the variable is a copy.
local limit, count = 3, 0
for index = 1, limit do
  limit, index, count = 10, "changed", count + 1
end
print(count) -- expect: 3
for index = 10, 1, -4 do print(index) end
-- expect: 10
-- expect: 6
-- expect: 2
for index = 1, math.huge do
  if index == 3 then print(math.type(index)) break end
end -- expect: integer
