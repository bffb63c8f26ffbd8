-- Recursion and closures: counts the partitions of a number, and runs a chain of small functions.
local function partitions(rest, largest)
  if rest == 0 then return 1 end
  if rest < 0 or largest == 0 then return 0 end
  return partitions(rest - largest, largest) + partitions(rest, largest - 1)
end

local function adder(amount, inner)
  return function(value) return inner(value + amount) % 1000003 end
end

local chain = function(value) return value end
for amount = 1, 20 do chain = adder(amount, chain) end
local value = 0
for _ = 1, 200000 do value = chain(value) end

print(partitions(58, 58), value)
