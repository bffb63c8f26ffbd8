print(select("#"), select("#", nil, nil), select(2, "a", "b", "c")) -- expect: 0	2	b	c
print(select(-2, "a", "b", "c")) -- expect: b	c
print(select("#", select(4, "a", "b")), select("#", select(math.maxinteger, 1)), select("2", "a", "b"))
-- expect: 0	0	b
print(pcall(select, 0)) -- expect: false	bad argument #1 to 'select' (index out of range)
print(pcall(select, -2, "a")) -- expect: false	bad argument #1 to 'select' (index out of range)
print(pcall(select, math.mininteger, "a"))
-- expect: false	bad argument #1 to 'select' (index out of range)
print(pcall(select, 1.5))
-- expect: false	bad argument #1 to 'select' (number has no integer representation)

print(assert(0, "message", nil)) -- expect: 0	message	nil
print(pcall(assert, false)) -- expect: false	assertion failed!
print(pcall(function() assert(nil, "with a position") end))
-- expect: false	tests/lua/base/select_and_assert.lua:14: with a position
print(select(2, pcall(assert, false, _G)) == _G, pcall(assert, false, nil)) -- expect: true	false	nil
print(pcall(assert)) -- expect: false	bad argument #1 to 'assert' (value expected)
