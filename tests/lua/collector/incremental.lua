-- skip under stress: it counts steps
local live = {}
for index = 1, 20000 do live[index] = { index } end

local function steps_in_cycle(multiplier, size, kilobytes)
  collectgarbage("incremental", 100, multiplier, size)
  collectgarbage()
  local steps = 1
  while not collectgarbage("step", kilobytes) do steps = steps + 1 end
  return steps
end
local function times(more, fewer) return math.floor(more / fewer + 0.5) end

-- A step's work follows the multiplier, and the step size or else the argument.
collectgarbage("stop")
local steps = steps_in_cycle(100, 10)
print(steps > 100, times(steps, steps_in_cycle(400, 10)), times(steps, steps_in_cycle(100, 13)))
-- expect: true	4	8
print(times(steps, steps_in_cycle(100, 13, 2)), steps_in_cycle(100, 60)) -- expect: 2	1

-- One large table takes many steps too.
for index = 1, 200000 do live[index] = index end
print(steps_in_cycle(100, 10) > 200) -- expect: true

-- Steps pay for the pause first.
collectgarbage("setpause", 300)
collectgarbage()
local size = math.floor(collectgarbage("count"))
print(collectgarbage("step", size * 3 // 2), collectgarbage("step", size)) -- expect: false	true

-- A cycle ends even if every step is followed by a write to all that it has done.
steps = 0
repeat steps = steps + 1; live[1] = {} until collectgarbage("step") or steps == 5000
print(steps < 5000) -- expect: true

-- A full collection in the middle of a cycle frees what that had marked.
local weak = setmetatable({}, { __mode = "v" })
local function keep() weak[1], held = nil, {}; weak[1] = held end
keep()
for _ = 1, 100 do assert(not collectgarbage("step")) end
held = nil
collectgarbage()
print(weak[1]) -- expect: nil

-- The slowest cycles still keep up with the script.
live = {}
collectgarbage("incremental", 100, 4, 10)
collectgarbage("restart")
collectgarbage()
local most = 0
for index = 1, 200000 do
  live[index % 2000 + 1] = { index }
  most = math.max(most, collectgarbage("count"))
end
print(most < 1000) -- expect: true
