-- Each handler moves the stack while the instruction that called it is waiting.
local function descend(levels) return levels == 0 and 0 or 1 + descend(levels - 1) end
local function deep() return descend(400) end
local handlers = {}
for event in ("index newindex add unm len concat eq lt le call close"):gmatch("%a+") do
  handlers["__" .. event] = deep
end
local a, b = setmetatable({}, handlers), setmetatable({}, handlers)

local function on_a_new_stack(code)
  return coroutine.wrap(load("local a, b = ... local kept, result = 'kept' " .. code .. " return kept .. result"))(a, b)
end
print(on_a_new_stack("result = a.key"), on_a_new_stack("a.key = 1 result = 1"))
-- expect: kept400	kept1
print(on_a_new_stack("result = a + 1"), on_a_new_stack("result = -a"), on_a_new_stack("result = #a"))
-- expect: kept400	kept400	kept400
print(on_a_new_stack("result = 'x' .. a .. 'y'"), on_a_new_stack("result = a()"))
-- expect: keptx400	kept400
print(on_a_new_stack("result = a == b and a < b and a <= b and 1")) -- expect: kept1
print(on_a_new_stack("do local held <close> = a result = 1 end")) -- expect: kept1
