local object = setmetatable({ present = 1, "item" }, {
  __newindex = function(_, key, value) print("set", key, value) end,
})
object.present, object[1] = false, "changed"
object.absent = 1 -- expect: set	absent	1
object[2] = 2 -- expect: set	2	2
object[nil] = 3 -- expect: set	nil	3
object.absent = nil -- expect: set	absent	nil
print(object.present, object[1], object.absent, #object) -- expect: false	changed	nil	1

-- A key that was cleared is absent again.
local function store(value) object.present = value; object[1] = value end
store(nil)
store("back")
-- expect: set	present	back
-- expect: set	1	back
rawset(object, "present", 1)
store("half") -- expect: set	1	half

local target = {}
local proxy = setmetatable({}, { __newindex = setmetatable({}, { __newindex = target }) })
proxy.key, proxy[1] = "far", "first"
print(next(proxy), target.key, target[1]) -- expect: nil	far	first

local late = {}
local function add() local fresh = setmetatable({}, late); fresh.key = 1; return fresh.key end
print(add(), add()) -- expect: 1	1
late.__newindex = function() end
print(add()) -- expect: nil
