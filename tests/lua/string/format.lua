local function show(format, ...) return "[" .. format:format(...) .. "]" end
print(show("%d|%5i|%-5d|%05d|%+d|% d|%.3d|%.0d", 1, 2, 3, -4, 5, 6, 7, 0))
-- expect: [1|    2|3    |-0004|+5| 6|007|]
print(show("%d|%u|%d|%d", math.mininteger, -1, 3.0, "0x10"))
-- expect: [-9223372036854775808|18446744073709551615|3|16]
print(show("%x|%X|%#x|%#06X|%#x|%o|%#o|%x", 255, 255, 255, 255, 0, 8, 8, -1))
-- expect: [ff|FF|0xff|0X00FF|0|10|010|ffffffffffffffff]
print(show("%f|%.2f|%.0f|%.0f|%#.0f|%08.2f", 1 / 3, 2.675, 0.5, 1.5, 2, -1.5))
-- expect: [0.333333|2.67|0|2|2.|-0001.50]
print(show("%.20f|%.1f", 0.1, 1e22)) -- expect: [0.10000000000000000555|10000000000000000000000.0]
print(show("%e|%.0E|%g|%g|%G|%#g|%.17g", 1234.5, 0, 1e5, 1e6, 1e-5, 1, 0.1))
-- expect: [1.234500e+03|0E+00|100000|1e+06|1E-05|1.00000|0.10000000000000001]
print(show("%a|%A|%.1a|%.0a|%a|%a", 1, 0.75, 1.999, 2.5, -0.0, 5e-324))
-- expect: [0x1p+0|0X1.8P-1|0x2.0p+0|0x1p+1|-0x0p+0|0x0.0000000000001p-1022]
print(show("%f|%05G|%+e", 1 / 0, -1 / 0, 1 / 0)) -- expect: [inf| -INF|+inf]
print(show("%s|%5s|%-5s|%.2s|%c|%3c|%%", "a", "b", "c", "def", 65, 66))
-- expect: [a|    b|c    |de|A|  B|%]
print(show("%s|%s|%s|%s", nil, true, 1.0, setmetatable({}, { __tostring = function() return "x" end })))
-- expect: [nil|true|1.0|x]
print(#("%s"):format("a\0b"), #("%5s"):format(("x"):rep(200)), #("%.99f"):format(-1e308))
-- expect: 3	200	410

local table_a, table_b = {}, {}
print(show("%p|%8p", 1, nil), show("%p", table_a) == show("%p", table_b))
-- expect: [(null)|  (null)]	false
print(tostring(table_a) == ("table: %p"):format(table_a)) -- expect: true

-- %q writes what reads back as the same value.
print(show("%q", 'a"\\\0\r1\127')) -- expect: ["a\"\\\0\0131\127"]
print(show("%q|%q|%q|%q|%q|%q|%q", 7, math.mininteger, 0.5, 1 / 0, 0 / 0, nil, false))
-- expect: [7|0x8000000000000000|0x1p-1|1e9999|(0/0)|nil|false]
print(("%q"):format("\n") == '"\\\n"') -- expect: true
