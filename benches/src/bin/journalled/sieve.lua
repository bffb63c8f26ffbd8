-- Sifts primes: every store has an integer as its computed key.
local is_prime, primes = {}, 0
for _ = 1, 200 do
  for number = 1, 10000 do
    is_prime[number] = true
  end
  for number = 2, 10000 do
    if is_prime[number] then
      primes = primes + 1
      for multiple = 2 * number, 10000, number do
        is_prime[multiple] = false
      end
    end
  end
end
assert(primes == 200 * 1229)
