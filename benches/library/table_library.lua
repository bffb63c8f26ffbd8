-- The `table` library. A size counts items.

local inputs = require "inputs"
local cases = {}

local function join(list, separator, rounds)
  local total = 0
  for _ = 1, rounds do total = total + #table.concat(list, separator) end
  return total
end

local function sort_copies(list, rounds, before)
  local copy = {}
  for _ = 1, rounds do
    for index = 1, #list do copy[index] = list[index] end
    table.sort(copy, before)
  end
  return copy[#copy // 2]
end

cases.concat_strings = { small = 320000, large = 32, run = function(size, rounds)
  return join(inputs.words(size), nil, rounds)
end }

cases.concat_with_separator = { small = 350000, large = 32, run = function(size, rounds)
  return join(inputs.words(size), ", ", rounds)
end }

cases.concat_numbers = { small = 140000, large = 3, run = function(size, rounds)
  return join(inputs.sequence(size), " ", rounds)
end }

cases.insert_at_end = { small = 82000, large = 14, run = function(size, rounds)
  local total = 0
  for _ = 1, rounds do
    local list = {}
    for index = 1, size do table.insert(list, index) end
    total = total + #list
  end
  return total
end }

cases.insert_in_middle = { small = 580000, large = 170, run = function(size, rounds)
  local list, total = inputs.sequence(size), 0
  for round = 1, rounds do
    table.insert(list, size // 2, round)
    total = total + list[size + 1]
    list[size + 1] = nil
  end
  return total
end }

cases.remove_last = { small = 160000, large = 8, run = function(size, rounds)
  local list, total = {}, 0
  for _ = 1, rounds do
    for index = 1, size do list[index] = index end
    for _ = 1, size do total = total + table.remove(list) end
  end
  return total
end }

cases.remove_first = { small = 940000, large = 89, run = function(size, rounds)
  local list, total = inputs.sequence(size), 0
  for round = 1, rounds do
    total = total + table.remove(list, 1)
    list[size] = round
  end
  return total
end }

cases.unpack = { small = 900000, large = 200, run = function(size, rounds)
  local list, total = inputs.sequence(size), 0
  local function add(first, second) return first + second end
  for _ = 1, rounds do total = total + add(table.unpack(list)) end
  return total
end }

cases.pack = { small = 270000, large = 96, run = function(size, rounds)
  local function repack(...)
    local total = 0
    for _ = 1, rounds do total = total + table.pack(...).n end
    return total
  end
  return repack(table.unpack(inputs.sequence(size)))
end }

cases.move = { small = 160000, large = 44, run = function(size, rounds)
  local list, total = inputs.sequence(size), 0
  for _ = 1, rounds do total = total + #table.move(list, 1, size, 1, {}) end
  return total
end }

cases.sort_numbers = { small = 160000, large = 3, run = function(size, rounds)
  return sort_copies(inputs.scattered(size), rounds)
end }

cases.sort_nearly_sorted = { small = 130000, large = 3, run = function(size, rounds)
  local list = inputs.sequence(size)
  for index = 5, size, 50 do list[index] = index // 2 end
  return sort_copies(list, rounds)
end }

cases.sort_strings = { small = 170000, large = 1, run = function(size, rounds)
  return sort_copies(inputs.words(size), rounds)
end }

cases.sort_with_comparator = { small = 96000, large = 1, run = function(size, rounds)
  local players = inputs.scattered(size)
  for index, score in ipairs(players) do players[index] = { score = score } end
  return sort_copies(players, rounds, function(left, right) return left.score > right.score end).score
end }

return { sizes = { small = 8, large = 100000 }, cases = cases }
