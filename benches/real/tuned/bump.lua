-- bump moves boxes among walls, as a game would.

local support = require "support"
local bump = support.require("bump.lua", "bump")

math.randomseed(42)
local function between(low, high) return low + math.random() * (high - low) end

-- Nothing overlaps at first, since bump breaks ties in the order of `pairs`.
local world, movers, hits = bump.newWorld(64), {}, 0
for cell = 0, 899 do
  local item = { dx = between(-4, 4), dy = between(-4, 4) }
  local x, y = cell % 30 * 50 + between(0, 20), cell // 30 * 50 + between(0, 20)
  world:add(item, x, y, between(8, 28), between(8, 28))
  if cell % 4 == 0 then movers[#movers + 1] = item end
end

for _ = 1, 250 do
  for _, item in ipairs(movers) do
    local x, y = world:getRect(item)
    local _, _, collisions = world:move(item, x + item.dx, y + item.dy)
    for _, collision in ipairs(collisions) do
      hits = hits + 1
      if collision.normal.x ~= 0 then item.dx = -item.dx else item.dy = -item.dy end
    end
  end
end
print(hits, world:getRect(movers[100]))
