-- inspect prints the list of languages.

local support = require "support"
local inspect = require "inspect"

local languages = support.records("639-3")
for _, indent in ipairs { "  ", "\t" } do
  print(support.digest(inspect(languages, { indent = indent })))
end
