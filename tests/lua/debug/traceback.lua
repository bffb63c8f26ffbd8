-- The tracebacks are of coroutines, so that they do not show who runs this script.
local source = [[
local object = {}
function global() return (debug.traceback("message")) end
function object.field() return (global()) end
function object:method() return (object.field()) end
local function upvalue() return (object:method()) end
local proxy = setmetatable({}, { __index = function() return (upvalue()) end })
local function replaced() return proxy.key end
local function tail() return replaced() end
return select(2, pcall(function() return (tail()) end))]]
print(coroutine.wrap(load(source, "=code"))())
-- expect: message
-- expect: stack traceback:
-- expect: 	code:2: in function 'global'
-- expect: 	code:3: in field 'field'
-- expect: 	code:4: in method 'method'
-- expect: 	code:5: in upvalue 'upvalue'
-- expect: 	code:6: in metamethod 'index'
-- expect: 	code:7: in function <code:7>
-- expect: 	(...tail calls...)
-- expect: 	code:9: in function <code:9>
-- expect: 	[C]: in function 'pcall'
-- expect: 	code:9: in main chunk

local routine = coroutine.create(load("local function wait() coroutine.yield() end\nwait()\nreturn #nil", "=code"))
print(debug.traceback(routine)) -- expect: stack traceback:
coroutine.resume(routine)
print(debug.traceback(routine))
-- expect: stack traceback:
-- expect: 	[C]: in function 'coroutine.yield'
-- expect: 	code:1: in local 'wait'
-- expect: 	code:2: in main chunk
print(debug.traceback(routine, "from level 2", 2))
-- expect: from level 2
-- expect: stack traceback:
-- expect: 	code:2: in main chunk

-- A coroutine that failed keeps its frames.
print(debug.traceback(routine, select(2, coroutine.resume(routine))))
-- expect: code:3: attempt to get length of a nil value
-- expect: stack traceback:
-- expect: 	code:3: in main chunk

-- A message handler runs before the frames are gone.
print(coroutine.wrap(xpcall)(load("table.sort({ 1, 2 }, function() error('stop') end)", "=code"), debug.traceback))
-- expect: false	code:1: stop
-- expect: stack traceback:
-- expect: 	[C]: in function 'error'
-- expect: 	code:1: in function <code:1>
-- expect: 	[C]: in function 'table.sort'
-- expect: 	code:1: in main chunk
-- expect: 	[C]: in function 'xpcall'

local object = {}
print(debug.traceback(object) == object, debug.traceback(false), debug.traceback(12, 100) == "12\nstack traceback:")
-- expect: true	false	true
