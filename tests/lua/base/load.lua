print(load("return 1 + ...")(2), select("#", load("")())) -- expect: 3	0
print(load("return +")) -- expect: nil	[string "return +"]:1: unexpected symbol near '+'
print(load("return +", "=name")) -- expect: nil	name:1: unexpected symbol near '+'
print(load("return +", "@file.lua")) -- expect: nil	file.lua:1: unexpected symbol near '+'
print(load("first line\nsecond line"))
-- expect: nil	[string "first line..."]:1: syntax error near 'line'
print(load("return 1", "text", "b")) -- expect: nil	attempt to load a text chunk (mode is 'b')
print(load("\27Lua", "binary", "t")) -- expect: nil	attempt to load a binary chunk (mode is 't')

local environment = { input = 5 }
load("output = input * 2", "chunk", "t", environment)()
print(environment.output, output) -- expect: 10	nil
print(pcall(load("return global", "=chunk", "t", nil)))
-- expect: false	chunk:1: attempt to index a nil value (upvalue '_ENV')

local function reader(...)
  local pieces, index = { ... }, 0
  return function() index = index + 1; collectgarbage(); return pieces[index] end
end
print(load(reader("ret", "urn 'a", "b'"))(), load(reader("return 1", "", "2"))()) -- expect: ab	1
print(load(reader("return +"))) -- expect: nil	(load):1: unexpected symbol near '+'
print(load(function() error("reader failed", 0) end) == nil, load(reader({})) == nil)
-- expect: true	true
print(pcall(load)) -- expect: false	bad argument #1 to 'load' (function expected, got no value)

-- Each load has its own upvalue for the environment.
local change, read = load("_ENV = { marker = 1 }"), load("return marker")
change()
print(read()) -- expect: nil
