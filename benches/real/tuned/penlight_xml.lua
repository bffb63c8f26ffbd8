-- Penlight's own XML parser reads the list of languages, and writes it back.

local support = require "support"
local xml = require "pl.xml"

-- The parser takes no document type.
local text = support.iso_codes("639-3", "xml"):match("<iso_639_3_entries>.*")
for _ = 1, 3 do
  local document, names = assert(xml.basic_parse(text)), {}
  for entry in document:childtags() do names[#names + 1] = entry.attr.name end
  print(support.digest(table.concat(names)), #xml.tostring(document, "", "  "))
end
