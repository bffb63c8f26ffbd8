-- markdown.lua turns Fennel's manuals into HTML.

local support = require "support"
local markdown = support.require("markdown", "markdown")

for _, name in ipairs { "tutorial", "reference", "api", "macros", "style", "changelog" } do
  local source = support.read(("%s/%s.md"):format(support.checkout("Fennel"), name))
  print(name, support.digest(markdown(source)))
end
