local failing = coroutine.wrap(function() error("inside") end)
print(pcall(failing)) -- expect: false	tests/lua/coroutine/wrap_errors.lua:1: inside
print(pcall(failing)) -- expect: false	cannot resume dead coroutine
print(pcall(function() failing() end))
-- expect: false	tests/lua/coroutine/wrap_errors.lua:4: cannot resume dead coroutine

-- A message gains the caller's position; any other value passes unchanged.
print(pcall(function() coroutine.wrap(error)("text", 0) end))
-- expect: false	tests/lua/coroutine/wrap_errors.lua:8: text
local object = {}
print(select(2, pcall(function() coroutine.wrap(error)(object) end)) == object) -- expect: true

local recursive
recursive = coroutine.wrap(function() return pcall(recursive) end)
print(recursive()) -- expect: false	cannot resume non-suspended coroutine

print(pcall(coroutine.wrap(function()
  local held <close> = setmetatable({}, { __close = function(_, problem) error(problem .. " and closing", 0) end })
  error("body", 0)
end))) -- expect: false	body and closing
