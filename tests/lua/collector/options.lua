print(collectgarbage(), collectgarbage("collect"), math.type(collectgarbage("count")))
-- expect: 0	0	float
print(collectgarbage("isrunning"), collectgarbage("stop"), collectgarbage("isrunning"))
-- expect: true	0	false
print(collectgarbage("restart"), collectgarbage("isrunning")) -- expect: 0	true
collectgarbage("incremental")
print(collectgarbage("generational"), collectgarbage("incremental"), collectgarbage("incremental"))
-- expect: incremental	generational	incremental
print(collectgarbage("setpause", 160), collectgarbage("setpause", 200)) -- expect: 200	160
print(collectgarbage("setstepmul", 400), collectgarbage("setstepmul", 100)) -- expect: 100	400
print(pcall(collectgarbage, "sweep"))
-- expect: false	bad argument #1 to 'collectgarbage' (invalid option 'sweep')

local steps = 0
repeat steps = steps + 1 until collectgarbage("step") or steps == 10000
print(steps < 10000, collectgarbage("step", 1 << 20)) -- expect: true	true

local before, held = collectgarbage("count"), {}
local function fill() held.text = ("x"):rep(1 << 20) end
fill()
print(collectgarbage("count") - before > 1000) -- expect: true
held.text = nil
collectgarbage()
print(collectgarbage("count") - before < 100) -- expect: true
