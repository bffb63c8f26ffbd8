local function failure(...) return (select(2, pcall(...)):gsub("\n\t", " | ")) end

print(#package.searchers, (package.config:gsub("\n", "|"))) -- expect: 4	/|;|?|!|-|
print(require("string") == string, package.loaded._G == _G, require("package") == package)
-- expect: true	true	true

function package.preload.early(...) return table.concat({ ... }, " ") end
print(require("early")) -- expect: early :preload:	:preload:

package.path, package.cpath = "none/?.lua;none/?/init.lua", "none/?.so"
print(failure(require, "a.b"))
-- expect: module 'a.b' not found: | no field package.preload['a.b'] | no file 'none/a/b.lua' | no file 'none/a/b/init.lua' | no file 'none/a/b.so' | no file 'none/a.so'

package.searchers = {
  function() end,
  function(name) return "not here: " .. name end,
  function(name) if name == "found" then return function(_, data) return data + 1 end, 41 end end,
  function() return 404 end,
}
print(require("found")) -- expect: 42	41
print(failure(require, "lost")) -- expect: module 'lost' not found: | not here: lost | 404
package.searchers = {}
print(failure(require, "lost")) -- expect: module 'lost' not found:
package.searchers = nil
print(failure(require, "lost")) -- expect: 'package.searchers' must be a table
print(failure(require)) -- expect: bad argument #1 to 'require' (string expected, got no value)
