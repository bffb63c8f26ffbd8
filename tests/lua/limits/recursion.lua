-- skip under stress: each collection would scan a full stack
local function overflows(action, ...)
  local ok, message = pcall(action, ...)
  return not ok and message:find("stack overflow") ~= nil
end

local function depth(levels) return levels == 0 and 0 or 1 + depth(levels - 1) end
print(depth(150000), overflows(depth, -1), overflows(depth, -1), depth(10))
-- expect: 150000	true	true	10
print(overflows(coroutine.wrap(depth), -1)) -- expect: true
local function widening(...) return widening(1, table.unpack({}, 1, select("#", ...) * 2)) end
print((pcall(widening))) -- expect: false
local function variadic(...) return 1 + variadic(...) end
print(overflows(variadic, 1, 2, 3)) -- expect: true

-- A handler has room to run.
print(xpcall(depth, function() return depth(20) end, -1)) -- expect: false	20

for _, event in ipairs({ "index", "newindex", "add", "concat", "len", "lt", "eq", "tostring", "close" }) do
  local a, b
  local operations = {
    index = function() return a.key end,
    newindex = function() a.key = 1 end,
    add = function() return a + 1 end,
    concat = function() return a .. "" end,
    len = function() return #a end,
    lt = function() return a < b end,
    eq = function() return a == b end,
    tostring = function() return (tostring(a)) end,
    close = function() local held <close> = a end,
  }
  local handlers = { ["__" .. event] = operations[event] }
  a, b = setmetatable({}, handlers), setmetatable({}, handlers)
  print(event, overflows(operations[event]))
end
-- expect: index	true
-- expect: newindex	true
-- expect: add	true
-- expect: concat	true
-- expect: len	true
-- expect: lt	true
-- expect: eq	true
-- expect: tostring	true
-- expect: close	true
