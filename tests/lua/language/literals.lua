print(3, 3.0, 3., .5, 1e2, 1E-2, 0xA, 0Xa.8, 0x1p4, 0x.1p-1)
-- expect: 3	3.0	3.0	0.5	100.0	0.01	10	10.5	16.0	0.03125
print(1e15, 1e14 + 0.5, 0.1 + 0.2, 1e308 * 10, 5e-324)
-- expect: 1e+15	1e+14	0.3	inf	4.9406564584125e-324
print(("\a\b\f\n\r\t\v\\\"\'"):byte(1, -1)) -- expect: 7	8	12	10	13	9	11	92	34	39
print("\65\066\0671", "\x41\x7a", #"\u{7F}\u{80}\u{800}\u{10000}", #"\u{7FFFFFFF}")
-- expect: ABC1	Az	10	6
print("joined \z
       up", #"a\
b") -- expect: joined up	3
print([[
no first newline]], [==[a]]b]=]c]==], [[\n]]) -- expect: no first newline	a]]b]=]c	\n
print(1 --[[ inline ]] + --[==[ ]] ]==] 2);; -- expect: 3
for _, ending in ipairs({ "\n", "\r", "\r\n", "\n\r" }) do
  print(load("return [[a" .. ending .. "b]] == 'a\\nb', debug.getinfo(1).currentline")())
end
-- expect: true	2
-- expect: true	2
-- expect: true	2
-- expect: true	2
