-- serpent serialises the list of regions, and loads it back.

local support = require "support"
local serpent = support.require("serpent/src", "serpent")

local regions = support.records("3166-2")
for _, style in ipairs { "block", "line", "dump" } do
  local text = serpent[style](regions, { comment = false, sortkeys = true })
  regions = select(2, assert(serpent.load(text)))
  print(style, support.digest(text))
end
