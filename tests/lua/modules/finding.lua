-- Built-in modules leave no trace until they are required.
print(next(package.preload), #package.searchers, package.loaded.lfs, lfs) -- expect: nil	4	nil	nil
local module, origin = require "lfs"
print(module._VERSION, origin, module == lfs) -- expect: LuaFileSystem 1.8.0	:built-in:	true
print(type(require("moonstep").breakpoint)) -- expect: function

-- A module in Lua comes first.
local name = os.tmpname()
io.open(name, "w"):write("return 'in Lua'"):close()
package.loaded.lfs, package.path = nil, name
print((require "lfs")) -- expect: in Lua

package.path, package.cpath = "", name
print(select(2, pcall(require, "socket")):match "\t(.*)") -- expect: C modules are not supported by Moonstep
os.remove(name)

local system = require "system.core"
local start = system.monotime()
print(system.sleep(0.01)) -- expect:
print(system.monotime() - start >= 0.0099) -- expect: true
print(math.type(system.gettime()), system.gettime() // 1 >= os.time() - 60) -- expect: float	true
system.sleep(-1)
system.sleep(0 / 0)
print(pcall(system.sleep)) -- expect: false	bad argument #1 to 'system.core.sleep' (number expected, got no value)

local term, file = require "term.core", io.tmpfile()
print(term.isatty(file), file:close(), term.isatty(file)) -- expect: false	true	false
print(pcall(term.isatty, 1)) -- expect: false	bad argument #1 to 'term.core.isatty' (FILE* expected, got number)
