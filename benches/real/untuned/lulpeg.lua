-- LuLPeg parses the lists of regions and languages with a JSON grammar.

local support = require "support"
local lulpeg = support.require("LuLPeg", "lulpeg")

local json = lulpeg.re.compile([[
  document <- value !.
  value    <- %s* (object / array / string / number / {"true" / "false" / "null"}) %s*
  object   <- {| "{" (member ("," member)*)? %s* "}" |}
  member   <- %s* string %s* ":" value
  array    <- {| "[" (value ("," value)*)? %s* "]" |}
  string   <- '"' {("\" . / [^"\])*} '"'
  number   <- ("-"? [0-9]+ ("." [0-9]+)?) -> tonumber
]], { tonumber = tonumber })

for _, standard in ipairs { "3166-2", "639-3" } do
  local records = json:match(support.iso_codes(standard, "json"))[2]
  for index, record in ipairs(records) do records[index] = table.concat(record, ",") end
  print(#records, support.digest(table.concat(records)))
end
