print(2 + 3 * 4, 2 * 3 % 4, 2 - 3 - 4, 2 ^ 3 ^ 2, 64 / 4 / 2, 64 // 4 // 2)
-- expect: 14	2	-5	512.0	8.0	8
print(-2 ^ 2, 2 ^ -2, - - 2, ~~5, -~5, #"abc" + 1, -#"abc") -- expect: -4.0	0.25	2	5	6	4	-3
print(1 | 2 ~ 3 & 4, 1 << 2 + 1, 1 << 2 << 3, 6 & 3 == 2, 1 .. 2 + 3) -- expect: 3	8	32	true	15
print("a" .. "b" == "ab", 1 < 2 == true, not 1 == 2, not (1 == 2))
-- expect: true	true	false	true
print(1 or 2 and nil, nil and 1 or 2, not nil and not false) -- expect: 1	2	true
