local function attempt(...) print(coroutine.resume(coroutine.create(...))) end
attempt(function() table.sort({ 1, 2, 3 }, coroutine.yield) end)
-- expect: false	attempt to yield across a C-call boundary
attempt(function() string.gsub("a", ".", coroutine.yield) end)
-- expect: false	attempt to yield across a C-call boundary
attempt(function() table.sort({ 1, 2 }, function() print(coroutine.isyieldable()) end) end)
-- expect: false
-- expect: true

-- After such an error is caught, yielding works again.
attempt(function()
  pcall(table.sort, { 1, 2 }, function() error() end)
  coroutine.yield("yielded")
end) -- expect: true	yielded

-- A callback may run coroutines of its own.
local letters = coroutine.wrap(function(text)
  while true do text = coroutine.yield(text:upper()) end
end)
attempt(function() return ("abc"):gsub(".", letters) end) -- expect: true	ABC	3

-- Nor may a module, a message handler, or the partner of a string in arithmetic.
package.preload.yielding = coroutine.yield
attempt(function() require("yielding") end) -- expect: false	attempt to yield across a C-call boundary
attempt(function() return "a" + setmetatable({}, { __add = coroutine.yield }) end)
-- expect: false	attempt to yield across a C-call boundary
attempt(function() return xpcall(error, function() return select(2, pcall(coroutine.yield)) end) end)
-- expect: true	false	attempt to yield across a C-call boundary
attempt(function()
  pcall(require, "yielding")
  xpcall(error, coroutine.yield)
  xpcall(error, type)
  package.preload.quiet = function() return coroutine.isyieldable() and "may" or "may not" end
  coroutine.yield((require("quiet")))
end) -- expect: true	may not

-- A coroutine that waits for another is yieldable just if it would be while running.
coroutine.wrap(function()
  local function asked_from_within()
    print(coroutine.wrap(coroutine.isyieldable)((coroutine.running())))
  end
  pcall(asked_from_within) -- expect: true
  table.sort({ 1, 2 }, asked_from_within) -- expect: false
  xpcall(error, asked_from_within) -- expect: false
end)()
