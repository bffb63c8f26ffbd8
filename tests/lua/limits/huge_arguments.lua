local max, min = math.maxinteger, math.mininteger
print(pcall(string.rep, "xx", max)) -- expect: false	resulting string too large
print(pcall(string.rep, "x", max, "y")) -- expect: false	resulting string too large
print(pcall(table.unpack, {}, 1, 10000000)) -- expect: false	too many results to unpack
print(pcall(table.unpack, {}, min, max)) -- expect: false	too many results to unpack
print(pcall(string.byte, ("x"):rep(2000000), 1, -1))
-- expect: false	stack overflow (string slice too long)
print(pcall(string.format, "%1000d", 1)) -- expect: false	invalid conversion specification: '%1000d'
print(pcall(string.pack, "i17", 1)) -- expect: false	integral size (17) out of limits [1,16]
print(pcall(table.concat, {}, "", 1, max))
-- expect: false	invalid value (nil) at index 1 in table for 'concat'
print(coroutine.resume(coroutine.create(function() return table.unpack({}, 1, 1000000) end)))
-- expect: false	tests/lua/limits/huge_arguments.lua:12: too many results to unpack
