-- tinyyaml parses the list of regions.

local support = require "support"
local yaml = support.require("lua-tinyyaml", "tinyyaml")

local ENTRY = [[
  - code: %s
    name: "%s"  # in the local language
    details:
      rank: %d
      tags: [region, "%s"]
]]

local entries = {}
for index, region in ipairs(support.records("3166-2")) do
  entries[index] = ENTRY:format(region.code, region.name, index, region.type)
end
for first = 1, 4000, 200 do
  local regions = yaml.parse("regions:\n" .. table.concat(entries, "", first, first + 199)).regions
  local last = regions[#regions]
  print(#regions, last.code, last.name, last.details.rank, last.details.tags[2])
end
