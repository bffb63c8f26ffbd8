local function count(t)
  local total = 0
  for _ in pairs(t) do total = total + 1 end
  return total
end
local kept = {}

-- Strings and numbers are values, so only objects are taken out.
local function filled(mode)
  local t = setmetatable({}, { __mode = mode })
  t[1], t[2], t[3], t[4] = {}, kept, ("long"):rep(50), 1.5
  t.closure, t.thread = function() return t end, coroutine.create(print)
  t[{}], t[kept], t[("key"):rep(50)] = "lost key", "kept key", true
  return t
end
local values, keys, both, strong = filled("v"), filled("k"), filled("kv"), filled("")
collectgarbage()
print(count(values), count(keys), count(both), count(strong)) -- expect: 6	8	5	9
print(both[1], both[2] == kept, #both[3], both[4], both.closure, both.thread, both[kept])
-- expect: nil	true	200	1.5	nil	nil	kept key

-- Cleared slots can be used again.
both[1], both.closure = "new", kept
collectgarbage()
print(both[1], count(both)) -- expect: new	7

-- A table that is cleared during its traversal still gives each survivor once.
local survivors, visits = {}, 0
local thinning = setmetatable({}, { __mode = "k" })
local function populate()
  local doomed = {}
  for index = 1, 30 do
    survivors[index], doomed[index] = {}, {}
    thinning[survivors[index]], thinning[doomed[index]] = 1, 0
  end
end
populate()
for _, weight in pairs(thinning) do
  visits = visits + weight
  collectgarbage()
end
print(visits) -- expect: 30
