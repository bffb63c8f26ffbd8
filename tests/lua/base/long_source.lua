-- A collection may come before a long source is compiled, unless the collector is stopped.
local source = (" "):rep(1 << 20) .. "return x"

collectgarbage()
collectgarbage("stop")
local finalized = false
setmetatable({}, { __gc = function() finalized = load("return true")() end })
print(load(source, "=long", "t", { x = 1 })(), finalized) -- expect: 1	false

collectgarbage("restart")
print(load(source, "=long", "t", { x = 2 })(), finalized) -- expect: 2	true
