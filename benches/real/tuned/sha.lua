-- pure_lua_SHA hashes the list of languages in six ways.

local support = require "support"
local sha = support.require("pure_lua_SHA", "sha2")

local text = support.iso_codes("639-3", "json")
for _, name in ipairs { "md5", "sha1", "sha256", "sha512", "sha3_256", "blake2b" } do
  print(name, sha[name](text))
end
