-- Makes objects, and puts them in lists through the library.
local Vector = {}
Vector.__index = Vector

function Vector:plus(other)
  return setmetatable({ x = self.x + other.x, y = self.y + other.y }, Vector)
end

local sum, step = setmetatable({ x = 0, y = 0 }, Vector), { x = 1, y = 2 }
for _ = 1, 5000 do
  local path = {}
  for _ = 1, 100 do
    sum = sum:plus(step)
    table.insert(path, sum)
  end
end
assert(sum.y == 1000000)
