-- skip under stress: it makes more calls than the stack has room for
local depth = 1100000
local is_odd
local function is_even(n) if n == 0 then return true end return is_odd(n - 1) end
function is_odd(n) if n == 0 then return false end return is_even(n - 1) end
print(is_even(depth)) -- expect: true

local function carry(n, ...) if n == 0 then return ... end return carry(n - 1, ...) end
print(carry(depth, "a", nil, "c")) -- expect: a	nil	c

local callable = setmetatable({}, {
  __call = function(self, n) if n == 0 then return "called" end return self(n - 1) end,
})
print(callable(depth)) -- expect: called
