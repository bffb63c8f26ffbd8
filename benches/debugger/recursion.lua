local function fibonacci(n)
  if n < 2 then return n end
  local first = fibonacci(n - 1)
  return first + fibonacci(n - 2)
end

assert(fibonacci(32) == 2178309)
