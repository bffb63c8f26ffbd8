local size <const>, name <const> = 4, "text"
local double <const> = size * 2
local nothing <const> = nil
local box <const> = {}
box.field = double
print(size, name, box.field, nothing, (function() return double + #name end)())
-- expect: 4	text	8	nil	12
do
  local size = size
  size = size + 1
  print(size)
end -- expect: 5

local function problem(code) return select(2, load(code, "=code")) end
print(problem("local x <const> = 1; x = 2")) -- expect: code:1: attempt to assign to const variable 'x'
print(problem("local x <const> = {}; return function() x = 2 end"))
-- expect: code:1: attempt to assign to const variable 'x'
print(problem("local x <const> = 1; function x() end"))
-- expect: code:1: attempt to assign to const variable 'x'
print(problem("local x <close> = nil; x = 2"))
-- expect: code:1: attempt to assign to const variable 'x'
print(problem("local x <fixed> = 1")) -- expect: code:1: unknown attribute 'fixed'
print(problem("local x <close>, y <close> = nil, nil"))
-- expect: code:1: multiple to-be-closed variables in local list
