-- The Teal compiler checks a part of itself, and generates Lua from it.

local support = require "support"
local tl = support.require("tl", "tl")

local path = support.checkout("tl") .. "/teal/ast.tl"
local result = assert(tl.check_file(path, assert(tl.new_env())))
assert(#result.syntax_errors == 0 and #result.type_errors == 0)
print(#result.warnings, support.digest(tl.generate(result.ast, "5.4")))
