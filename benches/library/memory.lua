-- Allocation and collection. A size counts the objects that are alive at once.

local inputs = require "inputs"
local cases = {}

-- Makes `rounds` objects, each of which replaces the oldest of `size`. Gives the newest.
local function churn(size, rounds, make)
  local alive = {}
  for round = 1, rounds do alive[round % size + 1] = make(round) end
  return alive[rounds % size + 1]
end

local function record(round) return { id = round, name = "item", weight = 0.5 } end

cases.empty_tables = { small = 1600000, large = 830000, run = function(size, rounds)
  return #churn(size, rounds, function() return {} end)
end }

cases.records = { small = 530000, large = 260000, run = function(size, rounds)
  return churn(size, rounds, record).id
end }

cases.lists = { small = 770000, large = 730000, run = function(size, rounds)
  return churn(size, rounds, function(round) return { round, 2, 3, 4 } end)[1]
end }

cases.trees = { small = 270000, large = 200000, run = function(size, rounds)
  return churn(size, rounds, function(round)
    return { tag = "add", { tag = "number", round }, { tag = "name", "x" } }
  end)[1][1]
end }

cases.closures = { small = 1100000, large = 660000, run = function(size, rounds)
  return churn(size, rounds, function(round)
    return function() return round end
  end)()
end }

cases.strings = { small = 550000, large = 200000, run = function(size, rounds)
  local prefix = inputs.text(60)
  return churn(size, rounds, function(round) return prefix .. round end)
end }

cases.generational = { small = 530000, large = 510000, run = function(size, rounds)
  collectgarbage("generational")
  return churn(size, rounds, record).id
end }

cases.full_collection = { small = 18000, large = 18, run = function(size, rounds)
  local alive = {}
  for index = 1, size do alive[index] = record(index) end
  for _ = 1, rounds do collectgarbage() end
  return alive[size].id
end }

cases.count = { small = 1600000, run = function(_, rounds)
  local total = 0
  for _ = 1, rounds do
    if collectgarbage("count") > 0 then total = total + 1 end
  end
  return total
end }

cases.weak_keys = { small = 740000, large = 410000, run = function(size, rounds)
  local owners = setmetatable({}, { __mode = "k" })
  return owners[churn(size, rounds, function(round)
    local object = {}
    owners[object] = round
    return object
  end)]
end }

cases.weak_values = { small = 560000, large = 450000, run = function(size, rounds)
  local cache = setmetatable({}, { __mode = "v" })
  local newest = churn(size, rounds, function(round)
    local object = record(round)
    cache[round] = object
    return object
  end)
  return cache[newest.id].id
end }

cases.finalizers = { small = 420000, large = 350000, run = function(size, rounds)
  local finalized = 0
  local Resource = { __gc = function() finalized = finalized + 1 end }
  churn(size, rounds, function() return setmetatable({}, Resource) end)
  collectgarbage()
  collectgarbage()
  return finalized
end }

return { sizes = { small = 8, large = 100000 }, cases = cases }
