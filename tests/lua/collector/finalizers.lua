-- Objects wait in `held`, so that they all die in the same collection.
local held = {}
local function hold(handlers, name) held[#held + 1] = setmetatable({ name = name }, handlers) end
local function release() held = {}; collectgarbage() end
local announcing = { __gc = function(object) print("finalized", object.name) end }

-- They run in the reverse order of marking, and once.
hold(announcing, "first") hold(announcing, "second") hold(announcing, "third")
setmetatable(held[1], announcing)
release()
-- expect: finalized	third
-- expect: finalized	second
-- expect: finalized	first
collectgarbage()

-- The field must be there when the metatable is set, but is read when the object dies.
local late, changed = {}, { __gc = true }
hold(late, "unmarked") hold(changed, "changed") hold(announcing, "disarmed") hold({ __gc = 1 })
late.__gc, changed.__gc = announcing.__gc, announcing.__gc
setmetatable(held[3], nil)
release() -- expect: finalized	changed

-- A finalizer that fails, yields or collects does not disturb the others.
hold(announcing, "after the trouble")
hold({ __gc = function() error("ignored") end })
hold({ __gc = function() coroutine.yield() print("never") end })
hold({ __gc = function() collectgarbage() print("collected within") end })
hold({ __gc = function() print(coroutine.wrap(function() coroutine.yield("own coroutine") end)()) end })
print(coroutine.wrap(function() release() return "finished" end)())
-- expect: own coroutine
-- expect: collected within
-- expect: finalized	after the trouble
-- expect: finished

-- Those that are left run when the state is closed.
hold(announcing, "last of all") hold(announcing, "at the end")
-- expect: finalized	at the end
-- expect: finalized	last of all
