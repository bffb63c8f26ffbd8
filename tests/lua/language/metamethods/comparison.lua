local function name(value) return type(value) == "table" and value.name or value end
local handlers = {}
for event, result in pairs({ eq = 0, lt = "true", le = false }) do
  handlers["__" .. event] = function(a, b) print(event, name(a), name(b)); return result end
end
local a, b = setmetatable({ name = "a" }, handlers), setmetatable({ name = "b" }, handlers)
print(a == b, a ~= b)
-- expect: eq	a	b
-- expect: eq	a	b
-- expect: true	false
print(a < b, a > b, a <= b, a >= b)
-- expect: lt	a	b
-- expect: lt	b	a
-- expect: le	a	b
-- expect: le	b	a
-- expect: true	true	false	false
print(a < 1, 1 < a, a > 2.0, 2.0 >= a)
-- expect: lt	a	1
-- expect: lt	1	a
-- expect: lt	2.0	a
-- expect: le	a	2.0
-- expect: true	true	true	false
if a <= 5 then print("taken") else print("not taken") end
-- expect: le	a	5
-- expect: not taken

-- `__eq` is only for two different tables, and either may supply it.
print(a == a, a == 1, a == nil, a == "a", rawequal(a, b))
-- expect: true	false	false	false	false
print({ name = "plain" } == a)
-- expect: eq	plain	a
-- expect: true

-- A handler that is added or removed later counts from then on.
local late = {}
local x, y = setmetatable({}, late), setmetatable({}, late)
local function equal() return x == y end
print(equal()) -- expect: false
late.__eq = function() return true end
print(equal()) -- expect: true
late.__eq = nil
print(equal()) -- expect: false
