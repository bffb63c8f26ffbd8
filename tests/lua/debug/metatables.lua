-- All values of a type share one metatable.
debug.setmetatable(1, { __index = math, __len = function(n) return -n end, __call = function(a, b) return a * b end })
print((2.5):floor(), (9).pi == math.pi, #4, (6)(7)) -- expect: 2	true	-4	42
getmetatable(1).__close = print
for key in next, { "only" }, nil, 5 do print(key) end -- expect: 1
-- expect: 5	nil
print(debug.setmetatable(0.5, nil), getmetatable(1)) -- expect: 0.5	nil

debug.setmetatable(nil, { __index = function(_, key) return key end, __add = function() return "sum" end })
print(({}).missing.deeper, nil + 1) -- expect: deeper	sum
debug.setmetatable(nil, nil)

debug.setmetatable(true, { __lt = function(a, b) return b and not a end, __concat = function() return "joined" end })
print(false < true, true < false, false .. "") -- expect: true	false	joined
debug.setmetatable(false, nil)

debug.setmetatable(print, { __name = "callable", __shr = function(f, g) return function(x) return g(f(x)) end end })
print((math.abs >> function(n) return n + 1 end)(-3)) -- expect: 4
print(select(2, pcall(function() return -print end)):match("attempt.*")) -- expect: attempt to perform arithmetic on a function value (global 'print')
print(tostring(print):match("%a+")) -- expect: callable
debug.setmetatable(print, nil)

debug.setmetatable(coroutine.running(), { __index = coroutine, __eq = function() return true end })
print(coroutine.create(print):status(), coroutine.create(print) == coroutine.create(print)) -- expect: suspended	false

local id = debug.upvalueid(function() return print end, 1)
debug.setmetatable(id, { __tostring = function() return "light" end })
collectgarbage()
print(id, getmetatable(io.stdout).__name) -- expect: light	FILE*

-- `__metatable` hides nothing from `debug`.
local guarded = setmetatable({}, { __metatable = "hidden" })
print(debug.getmetatable(guarded).__metatable, getmetatable(debug.setmetatable(guarded, nil))) -- expect: hidden	nil
print(pcall(debug.setmetatable, 1, 2)) -- expect: false	bad argument #2 to 'debug.setmetatable' (nil or table expected, got number)

local registry = debug.getregistry()
print(registry[1] == coroutine.running(), registry[2] == _G, registry._LOADED == package.loaded) -- expect: true	true	true
print(registry["FILE*"] == getmetatable(io.stdout), registry == debug.getregistry()) -- expect: true	true
print(debug.getuservalue(io.stdout), debug.setuservalue(io.stdout, 1), debug.getuservalue(1)) -- expect: nil	nil	nil
print(debug.getuservalue(io.stdout, 1)) -- expect: nil
print(debug.setcstacklimit(1000)) -- expect: 200
