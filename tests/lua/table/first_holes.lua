-- `next(t)` remembers the holes at the start of a list. Whatever fills one must make it look again.
local function drained()
  local list = {}
  for index = 1, 40 do list[index] = index end
  for _ = 1, 30 do list[next(list)] = nil end
  assert(next(list) == 31)
  return list
end

for _, fill in ipairs({
  function(list, key) list[key] = true end,
  function(list, key) list[key + 0.0] = true end,
  function(list, key) rawset(list, key, true) end,
  function(list, key) table.move(list, 35, 35, key) end,
  function(list, key) table.move({ true }, 1, 1, key, list) end,
}) do
  for key = 1, 30 do
    local list = drained()
    fill(list, key)
    assert(next(list) == key)
    list[key] = nil
    assert(next(list) == 31)
  end
end

local list = drained()
table.remove(list, 1)
print(next(list)) -- expect: 30	31

-- A nil that is stored in the first hole does not pass for a count.
list = drained()
local stale = 38
stale = nil
list[1] = stale
print(next(list)) -- expect: 31	31

-- Nor does the count outlast the list.
list = drained()
for index = 40, 31, -1 do list[index] = nil end
list[1], list[2] = 39, "b"
list[1] = nil
print(next(list)) -- expect: 2	b

-- A queue's list is broken up once it is mostly holes.
local queue, sum = {}, 0
for tail = 1, 300 do
  queue[tail] = tail
  if tail > 3 then
    local head = next(queue)
    sum, queue[head] = sum + queue[head], nil
  end
end
print(sum, next(queue)) -- expect: 44253	298	298
