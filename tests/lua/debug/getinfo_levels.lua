local function who()
  local info = debug.getinfo(1, "nt")
  return ("%s/%s/%s"):format(info.namewhat, info.name, info.istailcall)
end
global = who
local object = setmetatable({ field = who }, { __index = who, __add = who, __concat = who, __len = who })
print(who(), global(), object.field(), object:field())
-- expect: local/who/false	global/global/false	field/field/false	method/field/false
print((function() return (who()) end)(), (function() return who() end)(), select(2, pcall(who)))
-- expect: upvalue/who/false	/nil/true	/nil/false
print(object.missing, object + 1, object .. "", #object)
-- expect: metamethod/index/false	metamethod/add/false	metamethod/concat/false	metamethod/len/false
for name in who do print(name) break end -- expect: for iterator/for iterator/false

local function caller_line() return debug.getinfo(2, "l").currentline end
print(caller_line(), debug.getinfo(1, "S").what, debug.getinfo(0, "n").name, debug.getinfo(100))
-- expect: 16	main	getinfo	nil
print(select(2, pcall(function() return debug.getinfo(2, "f").func == pcall end))) -- expect: true

local function body()
  coroutine.yield()
end
local routine = coroutine.create(body)
print(debug.getinfo(routine, 0)) -- expect: nil
coroutine.resume(routine)
print(debug.getinfo(routine, 0).func == coroutine.yield, debug.getinfo(routine, 1).func == body)
-- expect: true	true
print(debug.getinfo(routine, 1).currentline - debug.getinfo(body).linedefined, debug.getinfo(routine, 2))
-- expect: 1	nil
