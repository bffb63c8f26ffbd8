-- Coroutine switches: numbers pass through a pipeline of generators.
local function count(limit)
  return coroutine.wrap(function()
    for number = 1, limit do coroutine.yield(number) end
  end)
end

local function without_multiples(divisor, source)
  return coroutine.wrap(function()
    for number in source do
      if number % divisor ~= 0 then coroutine.yield(number) end
    end
  end)
end

local numbers = count(1000000)
for _, prime in ipairs({ 2, 3, 5, 7, 11, 13, 17, 19 }) do
  numbers = without_multiples(prime, numbers)
end

local survivors = 0
for _ in numbers do survivors = survivors + 1 end
print(survivors)
