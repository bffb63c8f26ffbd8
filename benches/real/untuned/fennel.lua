-- Fennel's bootstrap compiler compiles modules of the self-hosted one.

local support = require "support"
local fennel = support.require("Fennel/bootstrap", "fennel")

for _, name in ipairs { "utils", "parser", "view", "compiler", "specials" } do
  local source = support.read(("%s/src/fennel/%s.fnl"):format(support.checkout("Fennel"), name))
  local code = fennel.compileString(source, { ["compiler-env"] = _G, allowedGlobals = false })
  print(name, support.digest(code))
end
