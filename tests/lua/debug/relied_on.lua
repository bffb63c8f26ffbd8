-- `debug` cannot break what the interpreter or a native function relies on.

local function problem(...)
  return (select(2, pcall(...)):gsub("^.-: ", ""))
end

-- A running function's own slot is nobody's local.
print((function() return (function() return debug.setlocal(2, 1, 0) or "none" end)() .. "" end)()) -- expect: none

-- A native function goes on with what its slots and upvalues then hold, or else fails.
local function replacing(number, value)
  return function()
    assert(debug.setlocal(2, number, value) == "(C temporary)")
    return "-"
  end
end
local function shown(callback) return setmetatable({}, { __tostring = callback }) end
print(("subject"):gsub("^.", replacing(1, "object"))) -- expect: -bject	1
print(problem(string.gsub, "subject", "j", replacing(1, "")))
-- expect: a value that a native function was using has been changed
print(problem(string.format, "text %s", shown(replacing(1, ""))))
-- expect: a value that a native function was using has been changed
print(problem(string.format, "%s%s", ("long"):rep(300), shown(replacing(2, ""))))
-- expect: a value that a native function was using has been changed

local letters, wrapped = ("abc"):gmatch("."), coroutine.wrap(error)
print(letters(), debug.setupvalue(letters, 1, "xyz"), letters()) -- expect: a		y
debug.setupvalue(wrapped, 1, coroutine.create(math.abs))
print(wrapped(-1)) -- expect: 1
debug.setupvalue(wrapped, 1, 0)
print(problem(wrapped)) -- expect: a value that a native function was using has been changed

-- Whatever they are given, the worst that comes of it is an error.
local strays = { {}, "", "%", ("long"):rep(300), -1, math.maxinteger, 0.5, type, false }
for _, value in ipairs(strays) do
  for number = 1, 7 do
    local scratch <close> = io.tmpfile()
    for _, native in ipairs({ ("abc"):gmatch("()."), scratch:lines(1, "l"), coroutine.wrap(type) }) do
      debug.setupvalue(native, number, value)
      pcall(native)
    end
    local function meddle()
      debug.setlocal(2, number, value)
      return 3
    end
    local object = setmetatable({}, { __index = meddle, __newindex = meddle, __len = meddle, __tostring = meddle })
    pcall(string.gsub, "abc", "(.)()", meddle)
    pcall(string.gsub, "abc", ".", object)
    pcall(string.format, "%s%5s%s%d", strays[4], object, object, 1)
    pcall(table.concat, object, ",")
    pcall(table.sort, object, meddle)
    pcall(table.move, object, 1, 2, 2)
    pcall(os.time, object)
    package.preload.meddler, package.loaded.meddler = meddle, nil
    pcall(require, "meddler")
  end
end

-- A variable that is to be closed is looked at afresh.
print(problem(function()
  local resource <close> = setmetatable({}, { __close = print })
  debug.setlocal(1, 1, 0)
end)) -- expect: attempt to call a nil value (metamethod 'close')

-- The registry that scripts see is not the library's, and a file without its metatable is no file.
local registry = debug.getregistry()
debug.sethook(error, "", 1000)
registry._HOOKKEY[coroutine.running()] = 0
for _ = 1, 2000 do end
debug.sethook()
for key in pairs(registry) do registry[key] = 0 end
local file = io.tmpfile()
local metatable = getmetatable(file)
print(problem(file.read, debug.setmetatable(file, {}))) -- expect: bad argument #1 to '?' (FILE* expected, got userdata)
print(debug.setmetatable(file, metatable):close(), problem(require, "string")) -- expect: true	attempt to index a number value
registry._LOADED, registry._PRELOAD = package.loaded, package.preload

-- Two kinds of userdata that swap metatables do not swap what they hold.
local next_name, directory = require("lfs").dir(".")
file = debug.setmetatable(io.tmpfile(), getmetatable(directory))
debug.setmetatable(directory, metatable)
print(problem(directory.read, directory)) -- expect: attempt to use a closed file
print(pcall(next_name, file) == false) -- expect: true
print(debug.setmetatable(file, metatable):close()) -- expect: true

-- Whatever a hook writes to whatever it can reach, the worst that comes of it is an error.
local function workload(...)
  local list <close> = setmetatable({ ..., a = 1, [2.5] = 2, ... }, { __close = type, __concat = rawequal })
  for i = 1, 2 do list[i] = i .. "" .. i end
  for x = 0.5, 1 do list.a = function() return x end end
  for key, value in pairs(list) do pcall(tostring, value) end
  table.sort(list, function(a, b) return tostring(a) < tostring(b) end)
  return ("ab"):gsub(".", function(c) return coroutine.wrap(coroutine.yield)(c) end), list .. 1
end
local junk, outcomes = { {}, "text", 0.5, 1, type, false }, {}
for round = 1, 300 do
  local thread, events = coroutine.create(workload), 0
  debug.sethook(thread, function()
    events = events + 1
    if events > 2000 then error("endless") end
    if events == round then
      for level = 2, 4 do
        for number = -2, 12 do pcall(debug.setlocal, level + 1, number, junk[(round + number) % #junk + 1]) end
      end
    end
  end, "cr", 1)
  outcomes[coroutine.resume(thread, 1, 2)] = true
end
print(outcomes[true], outcomes[false]) -- expect: true	true
