local function guard(name, failure)
  return setmetatable({}, {
    __close = function(_, problem)
      print("close", name, problem)
      if failure then error(failure, 0) end
    end,
  })
end
local function started(body)
  local routine = coroutine.create(body)
  coroutine.resume(routine)
  return routine
end

local fresh = coroutine.create(print)
print(coroutine.close(fresh), coroutine.status(fresh), coroutine.close(fresh))
-- expect: true	dead	true

local read
local suspended = started(function()
  local outer <close> = guard("outer")
  local captured = "still readable"
  read = function() return captured end
  pcall(function()
    local inner <close> = guard("inner")
    coroutine.yield()
  end)
  print("never")
end)
print(coroutine.close(suspended), read(), coroutine.resume(suspended))
-- expect: close	inner	nil
-- expect: close	outer	nil
-- expect: true	still readable	false	cannot resume dead coroutine

-- A coroutine that fails keeps its variables open until it is closed.
local failed = started(function()
  local held <close> = guard("failed")
  error("original", 0)
end)
print(coroutine.close(failed))
-- expect: close	failed	original
-- expect: false	original
print(coroutine.close(failed)) -- expect: true

print(coroutine.close(started(function()
  local outer <close> = guard("outer", "last")
  local inner <close> = guard("inner", "first")
  coroutine.yield()
end)))
-- expect: close	inner	nil
-- expect: close	outer	first
-- expect: false	last
print(coroutine.close(started(function()
  local held <close> = setmetatable({}, { __close = function() coroutine.yield() end })
  coroutine.yield()
end))) -- expect: false	attempt to yield across a C-call boundary

local closing
closing = started(function()
  local held <close> = setmetatable({}, {
    __close = function() print(pcall(coroutine.close, closing)) print(coroutine.resume(closing)) end,
  })
  coroutine.yield()
end)
print(coroutine.close(closing))
-- expect: false	cannot close a running coroutine
-- expect: false	cannot resume non-suspended coroutine
-- expect: true
