print(tonumber(1), tonumber(1.5), tonumber("1"), tonumber("1."), tonumber(" \t-0x10\n"), tonumber("+.5e1"))
-- expect: 1	1.5	1	1.0	-16	5.0
print(tonumber("9223372036854775808"), tonumber("-9223372036854775808"), tonumber("0x1p-2"))
-- expect: 9.2233720368548e+18	-9223372036854775808	0.25
print(tonumber(""), tonumber("1 2"), tonumber("1e"), tonumber("0x"), tonumber("- 1"), tonumber("1\0"))
-- expect: nil	nil	nil	nil	nil	nil
print(tonumber("inf"), tonumber("nan"), tonumber(nil), tonumber({}), tonumber(true))
-- expect: nil	nil	nil	nil	nil
print(tonumber("101", 2), tonumber(" -Ff ", 16), tonumber("zz", 36), tonumber("ffffffffffffffff", 16))
-- expect: 5	-255	1295	-1
print(tonumber("2", 2), tonumber("1.0", 10), tonumber("", 10), tonumber("0x1", 16))
-- expect: nil	nil	nil	nil
print(pcall(tonumber)) -- expect: false	bad argument #1 to 'tonumber' (value expected)
print(pcall(tonumber, 10, 10))
-- expect: false	bad argument #1 to 'tonumber' (string expected, got number)
print(pcall(tonumber, "1", 37)) -- expect: false	bad argument #2 to 'tonumber' (base out of range)
print(pcall(tonumber, "1", 1)) -- expect: false	bad argument #2 to 'tonumber' (base out of range)
