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
