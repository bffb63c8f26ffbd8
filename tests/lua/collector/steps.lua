-- skip under stress: it is about which step collects
-- A step does what allocating its size would, whether or not the collector is stopped.
local live = ("x"):rep(1 << 20)
local weak = setmetatable({}, { __mode = "v" })
local function add_garbage()
  held = {}
  weak.old = held
  collectgarbage()
  weak.young, held = {}, nil
end
local function step(size)
  return collectgarbage("step", size), weak.young == nil, weak.old == nil
end

collectgarbage("generational", 20, 100)
for _, option in ipairs { "stop", "restart" } do
  collectgarbage(option)
  add_garbage()
  print(step(150))
  print(step(150))
  print(step(-5000))
  print(step(1000))
end
-- expect: false	false	false
-- expect: false	true	false
-- expect: false	true	false
-- expect: true	true	true
-- expect: false	false	false
-- expect: false	true	false
-- expect: false	true	false
-- expect: true	true	true

-- It brings an automatic collection closer, and a collection uses it up.
collectgarbage("incremental", 200, 100, 60)
add_garbage()
print(step(800)) -- expect: false	false	false
for pass = 1, 5 do local _ = live:sub(pass, 100000) end
print(weak.young) -- expect: nil
add_garbage()
print(step(800)) -- expect: false	false	false
print(step(-1)) -- expect: false	false	false
print(step(math.maxinteger)) -- expect: true	true	true
