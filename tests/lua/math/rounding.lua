-- A result is an integer where one can hold it.
print(math.floor(3.7), math.floor(-3.2), math.floor(-0.0), math.floor("2.5"), math.floor(1e100))
-- expect: 3	-4	0	2	1e+100
print(math.ceil(3.2), math.ceil(-3.7), math.ceil(math.maxinteger), math.ceil(-1 / 0))
-- expect: 4	-3	9223372036854775807	-inf
print(math.floor(-2 ^ 63), math.floor(2 ^ 63)) -- expect: -9223372036854775808	9.2233720368548e+18
print(math.modf(-3.75)) -- expect: -3	-0.75
print(math.modf(5)) -- expect: 5	0.0
print(math.modf(1 / 0)) -- expect: inf	0.0
print(math.tointeger(3.0), math.tointeger(3.5), math.tointeger("8"), math.tointeger({}))
-- expect: 3	nil	8	nil
print(math.type(1), math.type(1.0), math.type("1"), pcall(math.type))
-- expect: integer	float	nil	false	bad argument #1 to 'math.type' (value expected)

print(math.abs(-3), math.abs(-0.0), math.abs("-3"), math.abs(math.mininteger))
-- expect: 3	0.0	3.0	-9223372036854775808
print(math.fmod(-7, 2), math.fmod(7, -2.0), math.fmod(math.mininteger, -1)) -- expect: -1	1.0	0
print(pcall(math.fmod, 1, 0)) -- expect: false	bad argument #2 to 'math.fmod' (zero)
print(pcall(math.fmod, {}, "x")) -- expect: false	bad argument #2 to 'math.fmod' (number expected, got string)
print(math.ult(1, -1), math.ult(-1, 1)) -- expect: true	false

-- The first of equal values wins, and large integers compare exactly.
print(math.max(1, 2.5, 2), math.max(1, 1.0), math.min(1.0, 1), math.min(3, -1, 2))
-- expect: 2.5	1	1.0	-1
print(math.max(math.maxinteger, 2 ^ 63), math.min(2 ^ 63, math.maxinteger), math.max("a", "b"))
-- expect: 9.2233720368548e+18	9223372036854775807	b
print(pcall(math.max)) -- expect: false	bad argument #1 to 'math.max' (value expected)
print(pcall(math.min, 1, "2")) -- expect: false	attempt to compare string with number
