local list = { "a", "b"; "c", }
print(#list, list[3]) -- expect: 3	c
local mixed = { 10, name = "n", [2 + 3] = "five", 20, ["two words"] = true, [1.5] = "float" }
print(mixed[1], mixed[2], mixed[5], mixed.name, mixed["two words"], mixed[1.5])
-- expect: 10	20	five	n	true	float
print(({ key = 1, key = 2 }).key, ({ key = 1, key = nil }).key, next({ key = nil }))
-- expect: 2	nil	nil

local order = ""
local function note(text) order = order .. text; return text end
local _ = { note("1"), [note("2")] = note("3"), field = note("4"), note("5") }
print(order) -- expect: 12345

local long = load("return { " .. ("1, "):rep(300) .. "... }")(2, 3)
print(#long, long[300], long[301], long[302]) -- expect: 302	1	2	3

-- Tables from one constructor are independent, however its earlier tables grew.
local function make(x) return { x = x, y = nil, x } end
for round = 1, 20 do
  local grown = make(round)
  for index = 1, round do grown["key" .. index], grown[index] = index, index end
end
local keys = 0
for _ in pairs(make(1)) do keys = keys + 1 end
print(keys, #make(1), make(1).key1, next(make(nil))) -- expect: 2	1	nil	nil

print(pcall(function() return { [nil] = 1 } end))
-- expect: false	tests/lua/language/constructors.lua:27: table index is nil
print(pcall(function() return { [0 / 0] = 1 } end))
-- expect: false	tests/lua/language/constructors.lua:29: table index is NaN
