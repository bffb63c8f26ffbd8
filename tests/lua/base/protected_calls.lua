print(pcall(function(...) return ... end, 1, nil, 3)) -- expect: true	1	nil	3
print(pcall(pcall, pcall, error, "deep")) -- expect: true	true	false	deep
print(pcall(error)) -- expect: false	nil
print(pcall(42)) -- expect: false	attempt to call a number value
print(pcall(pcall)) -- expect: false	bad argument #1 to 'pcall' (value expected)

local object = {}
print(select(2, pcall(error, object)) == object, math.type(select(2, pcall(error, 1))))
-- expect: true	integer

print(xpcall(function(...) return ... end, error, 1, 2)) -- expect: true	1	2
print(xpcall(error, function(...) return select("#", ...) .. ..., "dropped" end, " argument"))
-- expect: false	1 argument
print(xpcall(error, function() end, "lost")) -- expect: false	nil
print(xpcall(nil, string.upper)) -- expect: false	ATTEMPT TO CALL A NIL VALUE
print(pcall(xpcall, print))
-- expect: false	bad argument #2 to 'xpcall' (function expected, got no value)

-- A handler serves its own call only, and is in force again after an inner one.
print(xpcall(function()
  print(pcall(error, "inner"))
  print(xpcall(error, string.reverse, "inner"))
  error("outer", 0)
end, string.upper))
-- expect: false	inner
-- expect: false	renni
-- expect: false	OUTER
print(xpcall(error, function(problem) return select(2, pcall(error, problem .. " again")) end, "once"))
-- expect: false	once again
