local upvalue = 1
local function sample(first, second, ...)
  local sum = first + upvalue

  return sum, print
end

local info = debug.getinfo(sample)
print(info.what, info.source, info.short_src)
-- expect: Lua	@tests/lua/debug/getinfo_functions.lua	tests/lua/debug/getinfo_functions.lua
print(info.linedefined, info.lastlinedefined, info.currentline, info.name, info.namewhat == "")
-- expect: 2	6	-1	nil	true
print(info.nups, info.nparams, info.isvararg, info.func == sample, info.istailcall, info.activelines)
-- expect: 2	2	true	true	false	nil

local lines = {}
for line in pairs(debug.getinfo(sample, "L").activelines) do lines[#lines + 1] = line end
table.sort(lines)
print(table.unpack(lines)) -- expect: 3	5	6

info = debug.getinfo(type, "SuL")
print(info.what, info.source, info.short_src, info.linedefined, info.nups, info.isvararg, info.activelines)
-- expect: C	=[C]	[C]	-1	0	true	nil
info = debug.getinfo(load("return 1"), "Su")
print(info.what, info.source, info.short_src, info.linedefined, info.nups, info.isvararg, info.func)
-- expect: main	return 1	[string "return 1"]	0	1	true	nil

print(pcall(debug.getinfo, 1, "X")) -- expect: false	bad argument #2 to 'debug.getinfo' (invalid option)
print(pcall(debug.getinfo, {}))
-- expect: false	bad argument #1 to 'debug.getinfo' (number expected, got table)
