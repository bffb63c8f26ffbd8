local function counter()
  local count = 0
  return function() count = count + 1 end, function() return count end
end
local bump, read = counter()
local _, read_other = counter()
bump() bump()
print(read(), read_other()) -- expect: 2	0

local function outer(a)
  return function(b)
    return function() a = a + b; return a end
  end
end
local middle = outer(100)
print(middle(1)(), middle(10)(), middle(0)()) -- expect: 101	111	111

-- Each pass of each loop has its own variables, however it is left.
local made = {}
for index = 1, 2 do made[#made + 1] = function() index = index * 10; return index end end
for _, word in ipairs({ "a", "b" }) do made[#made + 1] = function() return word end end
while true do
  local last = "broke"
  made[#made + 1] = function() return last end
  break
end
local reused = "same slot"
print(made[1](), made[1](), made[2](), made[3](), made[4](), made[5](), reused)
-- expect: 10	100	20	a	b	broke	same slot

local rescued
pcall(function()
  local value = "survives an error"
  rescued = function() return value end
  error()
end)
print(rescued()) -- expect: survives an error

-- An open upvalue follows its variable when the stack grows.
local depth = 0
local function descend(levels)
  if levels > 0 then descend(levels - 1) end
  depth = depth + 1
end
descend(5000)
print(depth) -- expect: 5001

local name = "outer"
do
  local name = name .. "+inner"
  local function recursive() return recursive end
  local plain = function() return plain end
  print(name, recursive() == recursive, plain())
end -- expect: outer+inner	true	nil
