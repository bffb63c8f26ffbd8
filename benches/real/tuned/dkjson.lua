-- dkjson decodes and encodes the list of languages.

local support = require "support"
local json = require "dkjson"

local text = support.iso_codes("639-3", "json")
local order = {
  "alpha_2", "alpha_3", "bibliographic", "common_name", "inverted_name", "name", "scope", "type",
}
for _, indent in ipairs { true, false } do
  text = json.encode(assert(json.decode(text)), { indent = indent, keyorder = order })
  print(support.digest(text))
end
