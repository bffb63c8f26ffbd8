print(math.pi, math.huge, math.maxinteger, math.mininteger)
-- expect: 3.1415926535898	inf	9223372036854775807	-9223372036854775808
print(math.sqrt(16), math.exp(1), math.log(math.exp(2)), math.log(8, 2), math.log(81, 3))
-- expect: 4.0	2.718281828459	2.0	3.0	4.0
print(math.log(1000, 10) == 3, math.log(2 ^ 29, 2) == 29, math.log(0))
-- expect: true	true	-inf
print(math.sin(1), math.cos(1), math.tan(1))
-- expect: 0.8414709848079	0.54030230586814	1.5574077246549
print(math.asin(1), math.acos(0.5), math.atan(1), math.atan(1, -1))
-- expect: 1.5707963267949	1.0471975511966	0.78539816339745	2.3561944901923
print(math.deg(math.pi), math.rad(90)) -- expect: 180.0	1.5707963267949
print(pcall(math.sqrt, "x"))
-- expect: false	bad argument #1 to 'math.sqrt' (number expected, got string)

-- The reference's default build keeps these from Lua 5.2.
print(math.pow(2, 10), math.log10(100), math.atan2(-1, 0), math.ldexp(3, 4), math.frexp(48))
-- expect: 1024.0	2.0	-1.5707963267949	48.0	0.75	6
print(math.sinh(1), math.cosh(1), math.tanh(1))
-- expect: 1.1752011936438	1.5430806348152	0.76159415595576
