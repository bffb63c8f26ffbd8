-- Penlight's lexer reads Penlight.

local support = require "support"
local dir = require "pl.dir"
local lexer = require "pl.lexer"

local paths = dir.getfiles(support.PENLIGHT, "*.lua")
table.sort(paths)
for _, skipped in ipairs { {}, { space = true, comments = true } } do
  for _, path in ipairs(paths) do
    local kinds = {}
    for kind in lexer.lua(support.read(path), skipped) do kinds[#kinds + 1] = kind end
    print(path, support.digest(table.concat(kinds)))
  end
end
