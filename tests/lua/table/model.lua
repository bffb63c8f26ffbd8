-- Random operations on a table must agree with a naive model: two lists, of keys and of values.
local state = 20240229
local function pick(count)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % count + 1
end

local objects = { true, false, print, coroutine.create(print) }
for index = 5, 40 do objects[index] = index % 2 == 0 and {} or function() return index end end
local makers = {
  function() return pick(70) end,
  function() return pick(70) + 0.0 end,
  function() return (pick(9) - 5) << pick(8) * 7 end,
  function() return pick(40) / 4 - 5 end,
  function() return ("key"):rep(pick(2) == 1 and 1 or 30) .. pick(30) end,
  function() return objects[pick(#objects)] end,
}

local subject, keys, values

local function position(key)
  for index = 1, #keys do
    if keys[index] == key then return index end
  end
end

local function expected(key) return values[position(key)] end

local function record(key, value)
  local index, last = position(key), #keys
  if value ~= nil then
    keys[index or last + 1], values[index or last + 1] = key, value
  elseif index then
    keys[index], values[index] = keys[last], values[last]
    keys[last], values[last] = nil, nil
  end
end

local function set(key, value)
  subject[key] = value
  record(key, value)
end

local function border()
  local length = #subject
  assert(length == 0 or expected(length) ~= nil, "the length is not at an item")
  assert(expected(length + 1) == nil, "an item follows the length")
  return length
end

-- Clears about one field in `rarity` on the way.
local function traverse(rarity)
  local seen, left = {}, #keys
  for key, value in pairs(subject) do
    assert(not seen[key] and value == expected(key), "a wrong or repeated field")
    seen[key], left = true, left - 1
    if pick(rarity) == 1 then set(key, nil) end
  end
  assert(left == 0, "a field was missed")
end

local function insert(value)
  local length = border()
  if length > 200 then return end
  local index = pick(length + 1)
  table.insert(subject, index, value)
  for from = length, index, -1 do record(from + 1, expected(from)) end
  record(index, value)
end

local function remove()
  local length = border()
  if length == 0 or length > 200 then return end
  local index = pick(length)
  assert(table.remove(subject, index) == expected(index), "the wrong item was removed")
  for to = index, length do record(to, expected(to + 1)) end
end

local steps = 0
for round = 1, 60 do
  subject, keys, values = { 1, 2, key1 = 3 }, { 1, 2, "key1" }, { 1, 2, 3 }
  local kinds = { makers[pick(#makers)], makers[pick(#makers)], makers[pick(#makers)] }
  for step = 1, 300 do
    local key, choice = kinds[pick(3)](), pick(20)
    local is_growing = (step // 75 + round) % 2 == 0
    if choice <= 10 then
      set(key, pick(4) <= (is_growing and 3 or 1) and step or nil)
    elseif choice <= 14 then
      if is_growing then set(border() + 1, false) else set(border(), nil) end
    elseif choice <= 16 then insert(step)
    elseif choice <= 18 then remove()
    elseif choice == 19 then traverse(is_growing and 50 or 3)
    end
    assert(subject[key] == expected(key), "a wrong value")
    border()
    steps = steps + 1
  end
  traverse(1)
  assert(next(subject) == nil, "a field is left")
end
print(steps) -- expect: 18000
