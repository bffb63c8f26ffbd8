-- Prints the primes up to a limit, by the sieve of Eratosthenes.
--
--   moonstep examples/primes.lua [LIMIT]

local function primes_up_to(limit)
  local primes, is_composite = {}, {}
  for n = 2, limit do
    if not is_composite[n] then
      primes[#primes + 1] = n
      for multiple = n * n, limit, n do
        is_composite[multiple] = true
      end
    end
  end
  return primes
end

local limit = math.tointeger(tonumber(arg[1] or 100))
assert(limit, "the limit must be a whole number")

local primes = primes_up_to(limit)
for index, prime in ipairs(primes) do
  local ends_row = index % 10 == 0 or index == #primes
  io.write(string.format("%6d", prime), ends_row and "\n" or "")
end
print(string.format("%d primes up to %d", #primes, limit))
