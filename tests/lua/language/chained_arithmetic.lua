-- An operator takes the result of the one before it from a register of the processor.
local function chains(a, b, c)
  return a * b + c, c + a * b, a * b - c, c - a * b, (a + b) * c, c * (a - b), (a + b) / c, c / (a - b),
    a * b + 0.5, 0.5 * (a + b), a % b + c, a ^ b * c
end
print(chains(3.0, 2.0, 4.0)) -- expect: 10.0	10.0	2.0	-2.0	20.0	4.0	1.25	4.0	6.5	2.5	5.0	36.0
print(chains(3, 2, 4)) -- expect: 10	10	2	-2	20	4	1.25	4.0	6.5	2.5	5	36.0
print(chains("3.0", "2", 4)) -- expect: 10.0	10.0	2.0	-2.0	20.0	4.0	1.25	4.0	6.5	2.5	5.0	36.0

-- Not if it can be jumped to.
local function either(first, a, b) return (first or a * b) + b end
print(either(1.5, 3.0, 2.0), either(nil, 3.0, 2.0)) -- expect: 3.5	8.0
local function loop(a, b)
  local total = a * b
  repeat total = total + b; a = a - 1.0 until a < 0
  return total
end
print(loop(2.0, 0.5)) -- expect: 2.5

-- A metamethod's result counts, also after a yield.
local pending = setmetatable({}, { __mul = function() return coroutine.yield() end })
local resume = coroutine.wrap(function(c) return pending * c + c end)
resume(0.25)
print(resume(2.0)) -- expect: 2.25
