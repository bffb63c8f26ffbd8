-- Operators on numbers, and the `math` library.

local cases = {}

local function sum_over(operation, rounds)
  local total = 0
  for round = 1, rounds do total = total + operation(round / rounds) end
  return ("%.9g"):format(total)
end

cases.bit_operations = { small = 3300000, run = function(_, rounds)
  local state = 2463534242
  for _ = 1, rounds do
    state = (state ~ state << 13) & 0xffffffff
    state = state ~ state >> 17
    state = (state << 5 | state >> 27) & 0xffffffff ~ (~state & 0xff)
  end
  return state
end }

cases.floor = { small = 3400000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + math.floor(round / 3) end
  return total
end }

cases.ceil = { small = 3300000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + math.ceil(round / 3) end
  return total
end }

cases.min_max = { small = 1300000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + math.max(10, math.min(round % 100, 90)) end
  return total
end }

cases.abs = { small = 3800000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + math.abs(round % 100 - 50) end
  return total
end }

cases.sqrt = { small = 3900000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + math.sqrt(round) end
  return ("%.9g"):format(total)
end }

cases.fmod = { small = 1300000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + math.fmod(round, 7) + math.fmod(round * 0.5, 3) end
  return total
end }

cases.modf = { small = 3600000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + math.modf(round / 3) end
  return ("%.9g"):format(total)
end }

cases.tointeger = { small = 3200000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + (math.tointeger(round / 2) or 0) end
  return total
end }

cases.type = { small = 2600000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + #math.type(round % 2 == 0 and round or 0.5) end
  return total
end }

cases.square = { small = 9000000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + (round * 0.5) ^ 2 end
  return ("%.9g"):format(total)
end }

cases.power = { small = 2800000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + 1.0001 ^ (round % 1000) end
  return ("%.9g"):format(total)
end }

cases.integer_division = { small = 8300000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + round // (round % 7 + 1) end
  return total
end }

cases.float_division = { small = 10000000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + (round * 0.75) // 2.5 end
  return total
end }

cases.float_modulo = { small = 5200000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + (round * 0.75) % 2.5 end
  return total
end }

cases.sin = { small = 3900000, run = function(_, rounds)
  return sum_over(math.sin, rounds)
end }

cases.cos = { small = 3300000, run = function(_, rounds)
  return sum_over(math.cos, rounds)
end }

cases.tan = { small = 3700000, run = function(_, rounds)
  return sum_over(math.tan, rounds)
end }

cases.asin = { small = 2600000, run = function(_, rounds)
  return sum_over(math.asin, rounds)
end }

cases.atan = { small = 2400000, run = function(_, rounds)
  return sum_over(math.atan, rounds)
end }

cases.exp = { small = 4500000, run = function(_, rounds)
  return sum_over(math.exp, rounds)
end }

cases.log = { small = 2400000, run = function(_, rounds)
  return sum_over(math.log, rounds)
end }

cases.random_float = { small = 2500000, run = function(_, rounds)
  math.randomseed(42)
  local total = 0
  for _ = 1, rounds do total = total + math.random() end
  return total
end }

cases.random_integer = { small = 1300000, run = function(_, rounds)
  math.randomseed(42)
  local total = 0
  for _ = 1, rounds do total = total + math.random(6) + math.random(-100, 100) end
  return total
end }

return { sizes = { small = 1 }, cases = cases }
