local list = { "a", 2, 3.5, "d" }
print(table.concat(list), table.concat(list, ", "), table.concat(list, 0, 2, 3), table.concat(list, "-", 4))
-- expect: a23.5d	a, 2, 3.5, d	203.5	d
print(table.concat({}) == "", table.concat(list, "-", 3, 2) == "") -- expect: true	true
print(pcall(table.concat, { 1, {} }))
-- expect: false	invalid value (table) at index 2 in table for 'concat'
print(pcall(table.concat, list, "", 1, 5))
-- expect: false	invalid value (nil) at index 5 in table for 'concat'

print(table.unpack(list)) -- expect: a	2	3.5	d
print(table.unpack(list, 4, 5)) -- expect: d	nil
print(select("#", table.unpack(list, 3, 2)), table.unpack(list, -1, 1)) -- expect: 0	nil	nil	a

local max = math.maxinteger
local far = { [max - 1] = "y", [max] = "z" }
print(table.concat(far, "", max - 1, max), table.unpack(far, max - 1, max)) -- expect: yz	y	z

local packed = table.pack(nil, "b", nil)
print(packed.n, packed[2], table.pack().n) -- expect: 3	b	0
