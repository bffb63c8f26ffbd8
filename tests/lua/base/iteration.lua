print(next({}), next({ "a" })) -- expect: nil	1	a
print(select("#", next({ "a" }, 1)), next({ key = false })) -- expect: 1	key	false
print(pcall(next, { "a" }, "stranger")) -- expect: false	invalid key to 'next'
print(pcall(next)) -- expect: false	bad argument #1 to 'next' (table expected, got no value)

local list = {}
local step, state, first = pairs(list)
print(step == next, state == list, first, select("#", pairs(list))) -- expect: true	true	nil	3
print(pcall(pairs)) -- expect: false	bad argument #1 to 'pairs' (value expected)
print(pcall(function() for _ in pairs(nil) do end end))
-- expect: false	tests/lua/base/iteration.lua:10: bad argument #1 to 'for iterator' (table expected, got nil)

local custom = setmetatable({}, { __pairs = function() return next, { key = "value" }, nil, "dropped" end })
for key, value in pairs(custom) do print(key, value) end -- expect: key	value
print(select("#", pairs(custom))) -- expect: 3

for index, value in ipairs({ "a", false, nil, "d" }) do print(index, value) end
-- expect: 1	a
-- expect: 2	false
local squares = setmetatable({ "own" }, { __index = function(_, index) return index < 3 and index * index or nil end })
for index, value in ipairs(squares) do print(index, value) end
-- expect: 1	own
-- expect: 2	4
print(ipairs({})({ [math.mininteger] = "wrapped" }, math.maxinteger))
-- expect: -9223372036854775808	wrapped

-- `ipairs` sees items that are added on the way.
list = { 1 }
for index in ipairs(list) do list[index + 1] = index < 40 and index or nil end
print(#list) -- expect: 40
print(pcall(ipairs)) -- expect: false	bad argument #1 to 'ipairs' (value expected)
