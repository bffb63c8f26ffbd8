local routine = coroutine.create(function(...)
  print("started", ...)
  print("got", coroutine.yield(1, nil))
  print("got", select("#", coroutine.yield()))
  return "done", nil
end)
print(coroutine.resume(routine, "a", "b"))
-- expect: started	a	b
-- expect: true	1	nil
print(coroutine.resume(routine, nil, "c"))
-- expect: got	nil	c
-- expect: true
print(coroutine.resume(routine))
-- expect: got	0
-- expect: true	done	nil
print(coroutine.resume(routine)) -- expect: false	cannot resume dead coroutine

-- A body may be native, and a yield may be a tail call.
local echo = coroutine.wrap(coroutine.yield)
print(echo(1), echo(2)) -- expect: 1	2
local tail = coroutine.wrap(function(x) return coroutine.yield(x) end)
print(tail(1), tail(2, 3)) -- expect: 1	2	3

local many = coroutine.wrap(function(...) return select("#", coroutine.yield(...)) end)
print(select("#", many(table.unpack({}, 1, 3000))), many(table.unpack({}, 1, 9000)))
-- expect: 3000	9000

local function walk(depth)
  if depth == 0 then return coroutine.yield(1) end
  walk(depth - 1)
  walk(depth - 1)
end
local leaves = 0
for leaf in coroutine.wrap(function() walk(6) end) do leaves = leaves + leaf end
print(leaves) -- expect: 64

print(pcall(coroutine.create, {}))
-- expect: false	bad argument #1 to 'coroutine.create' (function expected, got table)
print(pcall(coroutine.resume, print))
-- expect: false	bad argument #1 to 'coroutine.resume' (thread expected, got function)
print(pcall(coroutine.yield)) -- expect: false	attempt to yield from outside a coroutine
