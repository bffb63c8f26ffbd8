-- skip under stress: it is about collections that start by themselves
local live = {}
for index = 1, 1000 do live[index] = ("x"):rep(1000) end

-- The most memory in use, as a multiple of what is live. Each string is kept for `span` passes.
local function peak(span)
  collectgarbage()
  local base, most, recent = collectgarbage("count"), 0, {}
  for pass = 1, 8000 do
    recent[pass % span] = live[1] .. pass
    most = math.max(most, collectgarbage("count"))
  end
  return most / base
end
local function is_near(ratio, expected) return math.abs(ratio - expected) < 0.1 or ratio end

-- A mode starts with the manual's defaults.
collectgarbage("generational")
print(is_near(peak(1), 1.2)) -- expect: true
collectgarbage("incremental")
print(is_near(peak(1), 2)) -- expect: true

collectgarbage("incremental", 120)
print(is_near(peak(1), 1.2)) -- expect: true
collectgarbage("setpause", 400)
print(is_near(peak(1), 4)) -- expect: true
collectgarbage("setpause", 0)
print(is_near(peak(1), 1.05)) -- expect: true

collectgarbage("generational", 10)
print(is_near(peak(1), 1.15)) -- expect: true
collectgarbage("generational", 60)
print(is_near(peak(1), 1.6)) -- expect: true

-- Garbage that has survived a minor collection waits for a major one.
collectgarbage("generational", 1, 50)
print(peak(100) < 1.8) -- expect: true
collectgarbage("generational", 0, 300)
print(peak(100) > 3.5) -- expect: true
collectgarbage("generational", 200, 2)
print(peak(100) < 1.15) -- expect: true

-- A change counts at once.
collectgarbage("incremental", 1000)
collectgarbage()
collectgarbage("setpause", 120)
local base, most = collectgarbage("count"), 0
for pass = 1, 2000 do most = math.max(most, collectgarbage("count"), #(live[1] .. pass) // 1024) end
print(is_near(most / base, 1.2)) -- expect: true

-- A small heap grows by its share too, however many sizes of object the script makes.
live = nil
local function growth_per_collection(...)
  collectgarbage(...)
  collectgarbage()
  local count, size = 0, collectgarbage("count") * 1024
  local function watch() return setmetatable({ {} }, { __mode = "v" }) end
  local weak = watch()
  for pass = 1, 4000 do
    local _ = ("x"):rep(50 + pass % 10 * 100)
    if not weak[1] then count, weak = count + 1, watch() end
  end
  return 4000 * 500 / count / size
end
local growth = growth_per_collection("incremental", 200)
print(growth > 0.7 or growth) -- expect: true
growth = growth_per_collection("generational", 50, 1000)
print(growth > 0.35 or growth) -- expect: true
