local function refuse() error("a handler ran") end
local handlers = { __index = refuse, __newindex = refuse, __len = refuse, __eq = refuse }
local object = setmetatable({ 1, 2 }, handlers)
print(rawget(object, "key"), rawget(rawset(object, "key", 5), "key"), rawget(object, 2.0))
-- expect: nil	5	2
print(rawlen(object), rawlen("four"), rawequal(object, setmetatable({}, handlers)), rawequal(1, 1.0))
-- expect: 2	4	false	true
print(pcall(rawlen, 1))
-- expect: false	bad argument #1 to 'rawlen' (table or string expected, got number)
print(pcall(rawget, "text", 1))
-- expect: false	bad argument #1 to 'rawget' (table expected, got string)
print(pcall(rawset, {}, nil, 1)) -- expect: false	table index is nil
print(pcall(rawset, {}, 1)) -- expect: false	bad argument #3 to 'rawset' (value expected)
print(pcall(rawequal, 1)) -- expect: false	bad argument #2 to 'rawequal' (value expected)

print(getmetatable(object) == handlers, getmetatable({}), getmetatable(1), getmetatable("").__index == string)
-- expect: true	nil	nil	true
print(getmetatable(setmetatable(object, nil))) -- expect: nil
local locked = setmetatable({}, { __metatable = false })
print(getmetatable(locked), pcall(setmetatable, locked, {}))
-- expect: false	false	cannot change a protected metatable
print(pcall(setmetatable, {}))
-- expect: false	bad argument #2 to 'setmetatable' (nil or table expected, got no value)
print(pcall(setmetatable, {}, 1))
-- expect: false	bad argument #2 to 'setmetatable' (nil or table expected, got number)
print(pcall(setmetatable, 1, {}))
-- expect: false	bad argument #1 to 'setmetatable' (table expected, got number)
