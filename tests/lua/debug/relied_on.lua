-- `debug` cannot break what the interpreter or a native function relies on.

local function problem(...)
  return (select(2, pcall(...)):gsub("^.-: ", ""))
end

-- A numeric loop's state keeps its types.
;(function()
  for i = 1, 2 do
    print(problem(debug.setlocal, 3, 2, {})) -- expect: cannot change the type of a numeric loop's state
    debug.setlocal(1, 2, 1)
  end
  for key in pairs({ 1 }) do
    print(debug.getlocal(1, 4)) -- expect: (for state)	nil
    print(problem(debug.setlocal, 3, 3, 1)) -- expect: cannot change the state of a loop over 'next'
  end
  for index in ipairs({ 1, 2, 3 }) do
    print(index) -- expect: 1
    debug.setlocal(1, 3, 3)
  end
end)()

-- A table that is being constructed is hidden.
local function meddle()
  print(debug.getlocal(2, 1)) -- expect: (temporary)	nil
  return (problem(debug.setlocal, 4, 1, { field = 1 }))
end
print((function() return { field = meddle() } end)().field) -- expect: cannot change a table that is being constructed

-- A running function's own slot is nobody's local.
print((function() return (function() return debug.setlocal(2, 1, 0) or "none" end)() .. "" end)()) -- expect: none

-- A native function's slots and upvalues can be read, but not written.
;("subject"):gsub("^.", function()
  print(debug.getlocal(2, 1)) -- expect: (C temporary)	subject
  print(problem(debug.setlocal, 4, 1, 0)) -- expect: cannot change a value that a native function is using
end)
print(problem(debug.setupvalue, ("a"):gmatch("a"), 1, 0)) -- expect: cannot change an upvalue of a native function
print(problem(debug.setupvalue, coroutine.wrap(print), 1, 0)) -- expect: cannot change an upvalue of a native function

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
