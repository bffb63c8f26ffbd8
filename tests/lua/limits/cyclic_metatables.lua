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
