local seven, two, half, zero = 7, 2, 0.5, 0
print(seven + two, seven - two, seven * two, seven / two) -- expect: 9	5	14	3.5
print(seven + half, seven - half, seven * half, seven / half) -- expect: 7.5	6.5	3.5	14.0
print(half + seven, half - seven, half * seven, half / two) -- expect: 7.5	-6.5	3.5	0.25
print(two ^ two, two ^ -1, 4 ^ half, zero ^ zero, -two ^ two) -- expect: 4.0	0.5	2.0	1.0	-4.0

-- Division rounds down, so a remainder has the divisor's sign.
print(seven // two, -seven // two, seven // -two, -seven // -two) -- expect: 3	-4	-4	3
print(seven % two, -seven % two, seven % -two, -seven % -two) -- expect: 1	1	-1	-1
print(7.5 // two, -7.5 // two, 7.5 % two, -7.5 % two, 7.5 % -two) -- expect: 3.0	-4.0	1.5	0.5	-0.5
print(seven % math.huge, -seven % math.huge, seven % -math.huge) -- expect: 7.0	inf	-inf

print(seven / zero, -seven / zero, seven // 0.0, -seven // 0.0) -- expect: inf	-inf	inf	-inf
print(pcall(function() return seven // zero end))
-- expect: false	tests/lua/language/arithmetic.lua:14: attempt to divide by zero
print(pcall(function() return seven % zero end))
-- expect: false	tests/lua/language/arithmetic.lua:16: attempt to perform 'n%0'
local nan = seven % 0.0
print(nan ~= nan, -zero, -(zero * half), 1 / -(zero * half)) -- expect: true	0	-0.0	-inf

-- Strings are converted, and keep their kind of number.
print("10" + 1, "10.0" + 1, "0x10" * "2", " 5 " // 2, -"3", "1e1" % 4, "2" ^ 2)
-- expect: 11	11.0	32	2	-3	2.0	4.0
print(1 .. 2, 1.0 .. "", -0.0 .. "", 1e100 .. "", 2 ^ 53 .. "")
-- expect: 12	1.0	-0.0	1e+100	9.007199254741e+15
