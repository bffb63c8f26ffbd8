local inner = setmetatable({}, { __call = function(...) return select("#", ...), select(-1, ...) end })
local outer = setmetatable({}, { __call = inner })
print(inner("a", "b")) -- expect: 3	b
print(outer("a", "b")) -- expect: 4	b
print(pcall(outer, "a")) -- expect: true	3	a
print(({ method = outer }):method("a")) -- expect: 4	a
print(setmetatable({}, { __call = type })()) -- expect: table

local chain = inner
for _ = 1, 10 do chain = setmetatable({}, { __call = chain }) end
print((function() return chain("end") end)()) -- expect: 12	end
print(pcall(setmetatable({}, { __call = 1 }))) -- expect: false	attempt to call a number value
