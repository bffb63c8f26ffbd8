-- skip under stress: it makes megabytes of garbage
local function stays_small(work)
  collectgarbage()
  local before = collectgarbage("count")
  work()
  return collectgarbage("count") - before < 8 * 1024
end

print(stays_small(function()
  local queue = {}
  for last = 1, 500000 do
    queue[last] = last
    queue[last - 20] = nil
  end
end)) -- expect: true

print(stays_small(function()
  local set = {}
  for key = 1, 1000000 do
    set[-key] = true
    set[1 - key] = nil
  end
end)) -- expect: true

local function fail() local missing; return missing.field end
print(stays_small(function()
  for _ = 1, 300000 do pcall(fail) end
end)) -- expect: true
