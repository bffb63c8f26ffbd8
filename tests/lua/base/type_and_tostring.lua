print(type(nil), type(true), type(1), type(""), type({}), type(print), type(coroutine.running()), type(io.stdout))
-- expect: nil	boolean	number	string	table	function	thread	userdata
print(pcall(type)) -- expect: false	bad argument #1 to 'type' (value expected)
print(tostring(nil), tostring(false), tostring(-0.0), tostring(1e15), tostring(1 << 62), _VERSION)
-- expect: nil	false	-0.0	1e+15	4611686018427387904	Lua 5.4
print(pcall(tostring)) -- expect: false	bad argument #1 to 'tostring' (value expected)

local function shape(value) return (tostring(value):gsub("0x%x+$", "ID")) end
print(shape({}), shape(shape), shape(coroutine.create(print)), shape(setmetatable({}, { __name = "Point" })))
-- expect: table: ID	function: ID	thread: ID	Point: ID
local first, second = {}, {}
print(tostring(first) == tostring(first), tostring(first) == tostring(second)) -- expect: true	false

print(setmetatable({}, { __tostring = function() return "custom" end, __name = "Unused" }), 1)
-- expect: custom	1
print(pcall(tostring, setmetatable({}, { __tostring = function() return {} end })))
-- expect: false	'__tostring' must return a string
print() -- expect:
