-- skip under stress: it is about collections that start by themselves
-- Each kind of garbage is enough to start collections, and none of it piles up.
local function is_reclaimed(passes, make)
  collectgarbage()
  local before, peak = collectgarbage("count"), 0
  for pass = 1, passes do
    make(pass)
    if pass % 100 == 0 then peak = math.max(peak, collectgarbage("count") - before) end
  end
  collectgarbage()
  collectgarbage()
  return peak < 24000, collectgarbage("count") - before < 1000
end
local padding = ("x"):rep(100000)
print(is_reclaimed(600000, function(pass) return { pass, pass, pass } end)) -- expect: true	true
print(is_reclaimed(600000, function(pass) return function() return pass end end))
-- expect: true	true
print(is_reclaimed(1000, function(pass) return padding .. pass end)) -- expect: true	true
print(is_reclaimed(100000, function() coroutine.wrap(coroutine.yield)() end)) -- expect: true	true
print(is_reclaimed(1000, function() load("return '" .. padding:sub(50000) .. "'") end))
-- expect: true	true

local finalized = false
local function arm() setmetatable({}, { __gc = function() finalized = true end }) end
arm()
repeat local _ = {} until finalized

collectgarbage("stop")
finalized = false
arm()
for pass = 1, 300 do local _ = padding .. pass end
print(finalized) -- expect: false
