-- Growing, reading and walking tables. A size counts items.

local inputs = require "inputs"
local cases = {}

local function fill(keys, rounds)
  local total = 0
  for _ = 1, rounds do
    local map = {}
    for index = 1, #keys do map[keys[index]] = index end
    total = total + map[keys[#keys]]
  end
  return total
end

local function look_up(keys, rounds)
  local map, total = inputs.positions(keys), 0
  for _ = 1, rounds do
    for index = 1, #keys do total = total + map[keys[index]] end
  end
  return total
end

local function sum_pairs(map, rounds)
  local total = 0
  for _ = 1, rounds do
    for _, value in pairs(map) do total = total + value end
  end
  return total
end

cases.append = { small = 210000, large = 57, run = function(size, rounds)
  local total = 0
  for _ = 1, rounds do
    local list = {}
    for index = 1, size do list[#list + 1] = index end
    total = total + #list
  end
  return total
end }

cases.fill_backwards = { small = 210000, large = 27, run = function(size, rounds)
  local total = 0
  for _ = 1, rounds do
    local list = {}
    for index = size, 1, -1 do list[index] = index end
    total = total + #list
  end
  return total
end }

cases.fill_from_zero = { small = 140000, large = 54, run = function(size, rounds)
  local total = 0
  for _ = 1, rounds do
    local sums = { [0] = 0 }
    for index = 1, size do sums[index] = sums[index - 1] + index end
    total = total + sums[size]
  end
  return total
end }

cases.grow_by_strings = { small = 120000, large = 3, run = function(size, rounds)
  return fill(inputs.words(size), rounds)
end }

cases.grow_by_sparse_integers = { small = 100000, large = 5, run = function(size, rounds)
  return fill(inputs.scattered(size), rounds)
end }

cases.grow_by_floats = { small = 90000, large = 7, run = function(size, rounds)
  local keys = {}
  for index = 1, size do keys[index] = index + 0.25 end
  return fill(keys, rounds)
end }

cases.grow_by_objects = { small = 130000, large = 8, run = function(size, rounds)
  local keys = {}
  for index = 1, size do keys[index] = {} end
  return fill(keys, rounds)
end }

cases.look_up_strings = { small = 600000, large = 8, run = function(size, rounds)
  return look_up(inputs.words(size), rounds)
end }

cases.look_up_sparse_integers = { small = 790000, large = 5, run = function(size, rounds)
  return look_up(inputs.scattered(size), rounds)
end }

cases.look_up_missing = { small = 440000, large = 30, run = function(size, rounds)
  local words, known, misses = inputs.words(size), {}, 0
  for index = 1, size, 8 do known[words[index]] = true end
  for _ = 1, rounds do
    for index = 1, size do
      if not known[words[index]] then misses = misses + 1 end
    end
  end
  return misses
end }

cases.queue = { small = 320000, large = 1400000, run = function(size, rounds)
  local queue, first, last, total = inputs.sequence(size), 1, size, 0
  for round = 1, rounds do
    total = total + queue[first]
    queue[first] = nil
    first, last = first + 1, last + 1
    queue[last] = round
  end
  return total
end }

cases.stack = { small = 260000, large = 4, run = function(size, rounds)
  local stack, total = {}, 0
  for _ = 1, rounds do
    for index = 1, size do stack[#stack + 1] = index end
    while #stack > 0 do
      total = total + stack[#stack]
      stack[#stack] = nil
    end
  end
  return total
end }

cases.clear_and_refill = { small = 130000, large = 1, run = function(size, rounds)
  local words, set, total = inputs.words(size), {}, 0
  for _ = 1, rounds do
    for index = 1, size do set[words[index]] = index end
    for word, index in pairs(set) do
      total = total + index
      set[word] = nil
    end
  end
  return total
end }

cases.copy = { small = 98000, large = 1, run = function(size, rounds)
  local words, total = inputs.words(size), 0
  local original = inputs.positions(words)
  for _ = 1, rounds do
    local copy = {}
    for key, value in pairs(original) do copy[key] = value end
    total = total + copy[words[size]]
  end
  return total
end }

cases.pairs_of_list = { small = 360000, large = 44, run = function(size, rounds)
  return sum_pairs(inputs.sequence(size), rounds)
end }

cases.pairs_of_map = { small = 210000, large = 3, run = function(size, rounds)
  return sum_pairs(inputs.positions(inputs.words(size)), rounds)
end }

cases.ipairs = { small = 350000, large = 26, run = function(size, rounds)
  local list, total = inputs.sequence(size), 0
  for _ = 1, rounds do
    for _, value in ipairs(list) do total = total + value end
  end
  return total
end }

cases.next = { small = 260000, large = 1, run = function(size, rounds)
  local map, total = inputs.positions(inputs.words(size)), 0
  for _ = 1, rounds do
    local key, value = next(map)
    while key do
      total = total + value
      key, value = next(map, key)
    end
  end
  return total
end }

cases.rawget_rawset = { small = 170000, large = 4, run = function(size, rounds)
  local words, map = inputs.words(size), {}
  for _ = 1, rounds do
    for index = 1, size do
      local word = words[index]
      rawset(map, word, (rawget(map, word) or 0) + 1)
    end
  end
  return map[words[size]]
end }

cases.rawequal_rawlen = { small = 1400000, run = function(_, rounds)
  local lists, total = { { 1 }, { 1, 2 }, { 1, 2, 3 } }, 0
  for round = 1, rounds do
    local list = lists[round % 3 + 1]
    if not rawequal(list, lists[1]) then total = total + rawlen(list) end
  end
  return total
end }

return { sizes = { small = 8, large = 100000 }, cases = cases }
