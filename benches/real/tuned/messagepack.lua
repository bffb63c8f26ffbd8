-- MessagePack packs and unpacks the list of regions, with numbers added.

local support = require "support"
local messagepack = require "MessagePack"

local regions = support.records("3166-2")
for index, region in ipairs(regions) do
  region.population, region.position = index * index, { index / 64, -index / 7 }
end
for _ = 1, 5 do
  local packed = messagepack.pack(regions)
  regions = messagepack.unpack(packed)
  print(#packed, #regions, regions[#regions].name, regions[#regions].position[2])
end
