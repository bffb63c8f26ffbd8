-- The library reads, writes and measures through metamethods.
local items = { 30, 10 }
local proxy = setmetatable({}, { __index = items, __newindex = items, __len = function() return #items end })
table.insert(proxy, 20)
table.insert(proxy, 1, 40)
table.sort(proxy)
print(table.concat(proxy, " "), table.unpack(proxy)) -- expect: 10 20 30 40	10	20	30	40
print(table.remove(proxy, 1), table.remove(proxy), next(proxy)) -- expect: 10	40	nil
table.move(proxy, 1, 2, 2)
print(table.concat(items, " ")) -- expect: 20 20 30

local function sized(length) return setmetatable({}, { __len = function() return length end }) end
print(pcall(table.insert, sized("many"), 1)) -- expect: false	object length is not an integer
print(pcall(table.sort, sized(math.maxinteger)))
-- expect: false	bad argument #1 to 'table.sort' (array too big)
print(select("#", table.unpack(sized(-1))), select("#", table.unpack(sized(2.0)))) -- expect: 0	2
local endless = sized(math.maxinteger)
table.insert(endless, "wrapped")
print(next(endless)) -- expect: -9223372036854775808	wrapped
