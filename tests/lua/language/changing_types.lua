-- The same instructions see integers, then floats, then other things, then integers again.
local function mix(a, b) return (a + b) * a - b end
local object = setmetatable({}, { __add = function() return 10 end, __mul = function() return 2.5 end })
for _, pair in ipairs({ { 2, 3 }, { 2.0, 3.0 }, { 2, 0.5 }, { "2", 3 }, { object, 1 }, { 2, 3 } }) do
  for _ = 1, 50 do mix(pair[1], pair[2]) end
  print(mix(pair[1], pair[2]))
end
-- expect: 7
-- expect: 7.0
-- expect: 4.5
-- expect: 7
-- expect: 1.5
-- expect: 7

-- A float result is not reused after its variable has changed by other means.
local function overwritten(x, take)
  local y = x * 2.0
  local function change() y = 100.0 end
  if take == "call" then change() elseif take == "move" then y = x end
  return y + 0.5
end
print(overwritten(1.5, "call"), overwritten(1.5, "move"), overwritten(1.5)) -- expect: 100.5	2.0	3.5

local total = 1
for step = 1, 6 do total = step == 3 and total / 2 or total * 3 end
print(total) -- expect: 121.5

-- One call site, many kinds of callee.
local callable = setmetatable({}, { __call = function(_, x) return -x end })
local callees = { function(x) return x end, math.abs, callable, function(...) return select("#", ...) end, type }
for _ = 1, 2 do
  local results = {}
  for index, callee in ipairs(callees) do results[index] = callee(-4) end
  print(table.unpack(results))
end
-- expect: -4	4	4	1	number
-- expect: -4	4	4	1	number
