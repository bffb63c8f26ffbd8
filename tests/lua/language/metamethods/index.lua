local base = { inherited = "base", [1] = "item" }
local middle = setmetatable({ hidden = false }, { __index = base })
local object = setmetatable({}, { __index = middle })
print(object.inherited, object[1], object.hidden, object.missing, rawget(object, "inherited"))
-- expect: base	item	false	nil	nil

-- A function gets the table in whose metatable it is.
setmetatable(base, { __index = function(self, key) return tostring(self == base) .. tostring(key), 0 end })
print(object.missing, object[2], object[nil], object[true])
-- expect: truemissing	true2	truenil	truetrue
print(setmetatable({}, { __index = "text" }).len == string.len) -- expect: true

-- One instruction keeps up with every change along the chain.
local Class = {}
Class.__index = Class
function Class.method() return "class" end
local instance = setmetatable({}, Class)
local function call() return instance:method() end
print(call(), call()) -- expect: class	class
function instance.method() return "own" end
print(call()) -- expect: own
instance.method = nil
print(call()) -- expect: class
Class.__index = { method = function() return "redirected" end }
print(call()) -- expect: redirected
setmetatable(instance, { __index = function() return function() return "computed" end end })
print(call()) -- expect: computed
setmetatable(instance, nil)
print(pcall(call))
-- expect: false	tests/lua/language/metamethods/index.lua:18: attempt to call a nil value (method 'method')

local late = {}
local waiting = setmetatable({ 1, nil, 3 }, late)
local function read() return waiting.key, waiting[2] end
print(read()) -- expect: nil	nil
rawset(late, "__index", { key = "now", [2] = "hole" })
print(read()) -- expect: now	hole
late.__index = nil
print(read()) -- expect: nil	nil
late.__index = { key = "again" }
print(read()) -- expect: again	nil
