-- skip under stress: it makes hundreds of thousands of keys
-- A table that holds few things at a time stays small, however many pass through it.
local function stays_small(key_of)
  collectgarbage()
  local queue, before = {}, collectgarbage("count")
  for tail = 1, 300000 do
    queue[key_of(tail)] = tail
    if tail > 100 then
      assert(queue[key_of(tail - 100)] == tail - 100)
      queue[key_of(tail - 100)] = nil
    end
  end
  collectgarbage()
  return collectgarbage("count") - before < 200 and next(queue) ~= nil
end
print(stays_small(function(number) return number end)) -- expect: true
print(stays_small(function(number) return -number end)) -- expect: true
print(stays_small(function(number) return number + 0.5 end)) -- expect: true
print(stays_small(function(number) return "key" .. number end)) -- expect: true

local before, sparse = collectgarbage("count"), {}
for power = 0, 40 do sparse[1 << power] = true end
print(collectgarbage("count") - before < 200) -- expect: true
