-- bint finds digits of pi, and tests a Mersenne prime.

local support = require "support"
local bint = support.require("lua-bint", "bint")(2048)

local function arctangent_of_inverse(x, unit)
  local term, sum, divisor = unit // x, bint.zero(), 1
  while not term:iszero() do
    sum = divisor % 4 == 1 and sum + term // divisor or sum - term // divisor
    term, divisor = term // (x * x), divisor + 2
  end
  return sum
end

local unit = bint.ipow(10, 600)
print((arctangent_of_inverse(5, unit) * 4 - arctangent_of_inverse(239, unit)) * 4)

local prime = (bint.one() << 521) - 1
print(bint.upowmod(3, prime - 1, prime))
