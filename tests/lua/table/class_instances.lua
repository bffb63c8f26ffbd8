-- A list with a metatable asks it about holes, new keys and the length, and about nothing else.
local log = {}
local class = { __index = function(_, key) log[#log + 1] = key return "?" end }
local list = setmetatable({ "c", "a", "b" }, class)
table.insert(list, "d")
table.insert(list, 1, "e")
table.sort(list)
print(table.remove(list, 1), table.concat(list, ","), #log) -- expect: a	b,c,d,e	0
list[2] = nil
print(table.concat(list, ",", 1, 5)) -- expect: b,?,d,e,?
print(table.unpack(list, 1, 3)) -- expect: b	?	d
table.move(list, 1, 2, 3)
print(rawget(list, 4), table.concat(log, " ")) -- expect: ?	2 5 2 2

log = {}
local guarded = setmetatable({ 3, 1, 2 }, { __newindex = function(_, key) log[#log + 1] = key end })
table.sort(guarded)
table.insert(guarded, 9)
print(table.concat(guarded), table.concat(log)) -- expect: 123	4

local short = setmetatable({ 3, 1, 2, 0 }, { __len = function() return 3 end })
table.sort(short)
print(short[4], table.unpack(short)) -- expect: 0	1	2	3
table.insert(short, 7)
print(short[4], short[5]) -- expect: 7	nil
