-- Metatables. A size counts the classes between an object and its method.

local cases = {}

local function class(parent)
  local new = setmetatable({}, parent)
  new.__index = new
  return new
end

local function descendant(base, depth)
  for _ = 2, depth do base = class(base) end
  return base
end

local Vector = class()
local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
function Vector:sum() return self.x + self.y end
function Vector.__add(left, right) return vector(left.x + right.x, left.y + right.y) end
function Vector.__mul(left, factor) return vector(left.x * factor, left.y * factor) end
function Vector.__unm(self) return vector(-self.x, -self.y) end
function Vector.__eq(left, right) return left.x == right.x and left.y == right.y end
function Vector.__lt(left, right) return left.x < right.x end
function Vector.__le(left, right) return left.x <= right.x end
function Vector.__len() return 2 end
function Vector.__call(self, factor) return self.x * factor end
function Vector.__concat(left, right) return left.x + right.y end
function Vector.__tostring(self) return "(" .. self.x .. ", " .. self.y .. ")" end

cases.method = { small = 1600000, large = 1100000, run = function(size, rounds)
  local object, total = setmetatable({ x = 1, y = 2 }, descendant(Vector, size)), 0
  for _ = 1, rounds do total = total + object:sum() end
  return total
end }

cases.method_of_many_classes = { small = 1400000, large = 530000, run = function(size, rounds)
  local objects, total = {}, 0
  for index = 1, 12 do
    local fields = { ["extra" .. index] = true, x = index, y = 2 }
    objects[index] = setmetatable(fields, descendant(class(Vector), size))
  end
  for round = 1, rounds do total = total + objects[round % 12 + 1]:sum() end
  return total
end }

cases.absent_field = { small = 4000000, large = 970000, run = function(size, rounds)
  local object, total = setmetatable({ x = 1, y = 2 }, descendant(Vector, size)), 0
  for _ = 1, rounds do total = total + (object.weight or 1) end
  return total
end }

cases.setmetatable = { small = 440000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do
    local object = setmetatable({}, Vector)
    object.x, object.y = round, 1
    total = total + object.x
  end
  return total
end }

cases.getmetatable = { small = 2300000, run = function(_, rounds)
  local values, total = { vector(1, 2), {}, "text" }, 0
  for round = 1, rounds do
    if getmetatable(values[round % 3 + 1]) == Vector then total = total + 1 end
  end
  return total
end }

cases.index = { small = 2400000, run = function(_, rounds)
  local fields, total = { width = 3 }, 0
  local proxy = setmetatable({}, { __index = function(_, key) return fields[key] end })
  for _ = 1, rounds do total = total + proxy.width end
  return total
end }

cases.newindex = { small = 2500000, run = function(_, rounds)
  local fields = {}
  local proxy = setmetatable({}, { __newindex = function(_, key, value) fields[key] = value end })
  for round = 1, rounds do proxy.width = round end
  return fields.width
end }

cases.call = { small = 3300000, run = function(_, rounds)
  local scale, total = vector(3, 4), 0
  for round = 1, rounds do total = total + scale(round) end
  return total
end }

cases.equal = { small = 2000000, run = function(_, rounds)
  local wanted, points, total = vector(1, 2), { vector(1, 2), vector(2, 1) }, 0
  for round = 1, rounds do
    if points[round % 2 + 1] == wanted then total = total + 1 end
  end
  return total
end }

cases.order = { small = 1200000, run = function(_, rounds)
  local low, high, points, total = vector(1, 0), vector(5, 0), { vector(3, 0), vector(7, 0) }, 0
  for round = 1, rounds do
    local point = points[round % 2 + 1]
    if low <= point and point < high then total = total + 1 end
  end
  return total
end }

cases.concatenate = { small = 2600000, run = function(_, rounds)
  local left, right, total = vector(1, 2), vector(3, 4), 0
  for _ = 1, rounds do total = total + (left .. right) end
  return total
end }

cases.length = { small = 4100000, run = function(_, rounds)
  local point, total = vector(1, 2), 0
  for _ = 1, rounds do total = total + #point end
  return total
end }

cases.arithmetic = { small = 140000, run = function(_, rounds)
  local position, velocity = vector(0, 0), vector(1, 2)
  for _ = 1, rounds do position = position + -velocity * 0.5 end
  return position:sum()
end }

cases.tostring = { small = 350000, run = function(_, rounds)
  local point, total = vector(1, 2), 0
  for _ = 1, rounds do total = total + #tostring(point) end
  return total
end }

cases.close = { small = 3100000, run = function(_, rounds)
  local closed = 0
  local lock = setmetatable({}, { __close = function() closed = closed + 1 end })
  for _ = 1, rounds do
    local _ <close> = lock
  end
  return closed
end }

return { sizes = { small = 1, large = 8 }, cases = cases }
