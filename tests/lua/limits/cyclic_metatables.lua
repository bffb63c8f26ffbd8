local first, second = {}, {}
setmetatable(first, { __index = second, __newindex = second })
setmetatable(second, { __index = first, __newindex = first })
print(pcall(function() return first.key end))
-- expect: false	tests/lua/limits/cyclic_metatables.lua:4: '__index' chain too long; possible loop
print(pcall(function() first[1] = true end))
-- expect: false	tests/lua/limits/cyclic_metatables.lua:6: '__newindex' chain too long; possible loop
print(pcall(function() return first:method() end))
-- expect: false	tests/lua/limits/cyclic_metatables.lua:8: '__index' chain too long; possible loop
print(pcall(table.unpack, first, 1, 1)) -- expect: false	'__index' chain too long; possible loop

local chain = { key = "found" }
for _ = 1, 500 do chain = setmetatable({}, { __index = chain }) end
print(chain.key) -- expect: found

-- Each step along `__call` is one more argument, so a cycle can only overflow the stack.
getmetatable(first).__call, getmetatable(second).__call = second, first
print(pcall(setmetatable({}, { __call = first }))) -- expect: false	stack overflow
getmetatable(second).__call = function(...) return ... end
local results = { first("argument") }
print(#results, results[1] == second, results[2] == first, results[3]) -- expect: 3	true	true	argument
getmetatable(second).__call = 0
print(pcall(first)) -- expect: false	attempt to call a number value
