local max, min, one = math.maxinteger, math.mininteger, 1
print(max + one == min, min - one == max, max * 2, min * -one == min, -min == min)
-- expect: true	true	-2	true	true
print(min // -one == min, min % -one, min // -1 == min, min % -1) -- expect: true	0	true	0
print(max // min, min // max, max % min, min % max) -- expect: -1	-2	-1	9223372036854775806
print(max + 0.0, min + 0.0, max / one)
-- expect: 9.2233720368548e+18	-9.2233720368548e+18	9.2233720368548e+18

-- A decimal numeral that overflows is a float; a hexadecimal one wraps.
print(9223372036854775807, 9223372036854775808, -9223372036854775808)
-- expect: 9223372036854775807	9.2233720368548e+18	-9.2233720368548e+18
print(0xffffffffffffffff, 0x10000000000000001, 0x7fffffffffffffff + 1)
-- expect: -1	1	-9223372036854775808

-- Mixed comparisons are exact, even where a conversion would round.
local big, edge = 1 << 53, 2.0 ^ 63
print(big + 1 == big + 0.0, big + 1 > big + 0.0, big + 0.0 < big + 1, big == big + 0.0)
-- expect: false	true	true	true
print(max < edge, max == edge, max >= edge, edge > max, edge <= max)
-- expect: true	false	false	true	false
print(min == -edge, min <= -edge, min < -edge, min + 1 > -edge) -- expect: true	true	false	true
print(max < math.huge, min > -math.huge, max < 0 / 0, max >= 0 / 0)
-- expect: true	true	false	false
