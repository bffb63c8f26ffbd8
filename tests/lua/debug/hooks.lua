-- Runs `body` with a hook, and lists what that hears between the two calls of `sethook`.
local function heard(mask, describe, body)
  local events = {}
  debug.sethook(function(...) events[#events + 1] = describe(...) end, mask)
  body()
  debug.sethook()
  return table.concat(events, " ", 3, #events - 2)
end

local function calls(body)
  return heard("cr", function(event)
    local sign = { call = "+", ["tail call"] = "^", ["return"] = "-" }
    return sign[event] .. (debug.getinfo(3, "n").name or "?")
  end, body)
end

local function leaf() end
local function jump() return leaf() end
print(calls(function() jump(); type(1) end)) -- expect: +jump ^? -? +type -type
print(calls(function() return type(1) end)) -- expect: +type -type
print(calls(function() pcall(error); xpcall(leaf, leaf) end)) -- expect: +pcall +? -pcall +xpcall +? -? -xpcall
print(calls(function() for _ in pairs({ 1 }) do end for _ in ipairs({ 1 }) do end end)) -- expect: +pairs -pairs +for iterator -for iterator +for iterator -for iterator +ipairs -ipairs +for iterator -for iterator +for iterator -for iterator
print(calls(function() table.sort({ 2, 1 }, rawequal) end)) -- expect: +sort +? -? -sort
print(calls(function() coroutine.wrap(coroutine.yield)(); coroutine.resume(coroutine.create(error)) end)) -- expect: +wrap -wrap +? -? +create -create +resume -resume
local object = setmetatable({}, { __index = leaf, __len = rawlen, __close = leaf, __pairs = leaf })
print(calls(function() local _ <close> = object; pairs(object); return object.x, #object end)) -- expect: +pairs +? -? -pairs +index -index +len -len +close -close
-- A jump to a function's first instruction is no call.
local left = 2
print(calls(function() repeat left = left - 1 until left == 0 end)) -- expect:

-- The hook sees arguments and results as locals, and may change them.
local function transfers(body)
  return heard("cr", function()
    local info, values = debug.getinfo(3, "r"), {}
    for offset = 0, info.ntransfer - 1 do
      local _, value = debug.getlocal(3, info.ftransfer + offset)
      values[offset + 1] = type(value) == "function" and "fn" or tostring(value)
    end
    return "(" .. table.concat(values, ",") .. ")"
  end, body)
end
local function rest(_, ...) return ... end
print(transfers(function() rest(1, 2, 3); math.abs(-1); pcall(math.max, 4, 5) end)) -- expect: (1) (2,3) (-1) (1) (fn,4,5) (4,5) (5) (true,5)
debug.sethook(function()
  local info = debug.getinfo(2, "rf")
  if info.func == math.abs or info.func == rest then debug.setlocal(2, info.ftransfer, "swapped") end
end, "r")
print(math.abs(-1), rest(1, 2, 3)) -- expect: swapped	swapped	3
debug.sethook()

-- A call's values start nowhere if there are none.
local function first_passed(event) return event == "call" and debug.getinfo(3, "r").ftransfer or "-" end
print(heard("cr", first_passed, function() leaf(); os.clock() end)) -- expect: 0 - 0 -

-- Each thread has its own.
local lines = 0
local thread = coroutine.create(function()
  coroutine.yield()
  return
end)
debug.sethook(thread, function() lines = lines + 1 end, "lr", 1000)
print(debug.gethook(), select(2, debug.gethook(thread))) -- expect: nil	rl	1000
for _ = 1, 20000 do end
coroutine.resume(thread)
for _ = 1, 20000 do end
coroutine.resume(thread)
print(lines) -- expect: 4

-- A hook that is set again after a long time without one works as the first did.
for _ = 1, 20000 do end
print(calls(function() leaf() end)) -- expect: +leaf -leaf

-- An error in a count hook ends a busy loop, and the message handler is not hooked.
print(xpcall(function()
  debug.sethook(function() error("too long", 0) end, "", 100)
  while true do end
end, function(message)
  for _ = 1, 1000 do end
  debug.sethook()
  return message .. " in " .. debug.getinfo(3, "n").namewhat
end)) -- expect: false	too long in hook
print(calls(function() leaf() end)) -- expect: +leaf -leaf

local yielder = coroutine.create(function() return end)
debug.sethook(yielder, coroutine.yield, "l")
print(coroutine.resume(yielder)) -- expect: false	attempt to yield across a C-call boundary

-- A negative count is kept, and asks for no event.
debug.sethook(function(event) assert(event == "return") end, "r", -5)
for _ = 1, 100 do end
print(select(2, debug.gethook())) -- expect: r	-5
debug.sethook(error, "", -1)
print(debug.gethook()) -- expect: nil
