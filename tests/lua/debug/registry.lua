-- The registry has the real tables, whatever `package` now holds.
local preload = package.preload
package.preload = {}
local registry = debug.getregistry()
print(registry._PRELOAD == preload) -- expect: true
registry._PRELOAD.first = function() return 1 end
print(require("first")) -- expect: 1	:preload:

registry._PRELOAD, registry._LOADED = { second = function() return 2 end }, { third = 3 }
print(require("second"), require("third"), package.loaded.second) -- expect: 2	3	nil
registry._PRELOAD = nil
print(pcall(require, "fourth")) -- expect: false	attempt to index a nil value
registry._LOADED = 5
print(pcall(require, "first")) -- expect: false	attempt to index a number value

registry[2] = { x = 5 }
print(load("return x")(), x) -- expect: 5	nil
registry[2] = nil
print(load("return _ENV")(), load("return x", "", "t", { x = 6 })()) -- expect: nil	6
