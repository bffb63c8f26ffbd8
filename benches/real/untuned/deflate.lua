-- LibDeflate compresses and restores the list of regions.

local support = require "support"
local deflate = support.require("LibDeflate", "LibDeflate")

local text = support.iso_codes("3166-2", "json")
local compressed = deflate:CompressZlib(text, { level = 6 })
assert(deflate:DecompressZlib(compressed) == text)
print(support.digest(compressed))
