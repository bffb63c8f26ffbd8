local function guard(name)
  return setmetatable({}, { __close = function(_, problem) coroutine.yield(name .. ":" .. tostring(problem)) end })
end

local run = coroutine.wrap(function()
  do local block <close> = guard("block") end
  for _ in next, { 1 }, nil, guard("loop") do break end
  print((function(...)
    local first <close> = guard("first")
    local second <close> = guard("second")
    return ...
  end)(1, nil, 3))
  print(pcall(function()
    local outer <close> = guard("outer")
    local failing <close> = setmetatable({}, { __close = function() error(coroutine.yield("failing"), 0) end })
    local inner <close> = guard("inner")
    error("original", 0)
  end))
  return "end"
end)
print(run(), run(), run(), run()) -- expect: block:nil	loop:nil	second:nil	first:nil
print(run())
-- expect: 1	nil	3
-- expect: inner:original
print(run(), run("replaced")) -- expect: failing	outer:replaced
print(run())
-- expect: false	replaced
-- expect: end
