local function missing(...) return (select(2, package.searchpath(...)):gsub("\n\t", " | ")) end

print(missing("a.b", "none/?.lua;none/?/?.lua"))
-- expect: no file 'none/a/b.lua' | no file 'none/a/b/a/b.lua'
print(missing("a.b", "none/?", "")) -- expect: no file 'none/a.b'
print(missing("a::b", "none/?", "::", "-")) -- expect: no file 'none/a-b'
print(missing("a", "none/?;;none/x;"))
-- expect: no file 'none/a' | no file '' | no file 'none/x' | no file ''
print(missing("a", "")) -- expect: no file ''

local name = os.tmpname()
print(package.searchpath(name, "none/?;?;none/x", "") == name) -- expect: true
os.remove(name)

-- The searchers keep their table when the global goes.
local kept = package
package = nil
kept.path = {}
print(pcall(require, "anything")) -- expect: false	'package.path' must be a string
