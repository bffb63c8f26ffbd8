local t = {}
t[1], t[2.0], t["1"], t[1.5], t[true], t[false], t[print] = "a", "b", "c", "d", "e", "f", "g"
print(t[1.0], t[2], t["1"], t[1.5], t[true], t[false], t[print], t[nil], t[0 / 0], #t)
-- expect: a	b	c	d	e	f	g	nil	nil	2

-- A float with an integer's value is that integer.
print(next({ [2.0 ^ 53] = 1 }), next({ [-0.0] = 1 }), next({ [2.0 ^ 63] = 1 }), (next({ [-2.0 ^ 63] = 1 })))
-- expect: 9007199254740992	0	9.2233720368548e+18	-9223372036854775808
t = { [math.maxinteger] = "max", [math.mininteger] = "min", [0] = "zero", [-1] = "minus", [math.huge] = "huge" }
print(t[math.maxinteger], t[2.0 ^ 63], t[-2.0 ^ 63], t[-0.0], t[-1], t[1 / 0], #t)
-- expect: max	nil	min	zero	minus	huge	0
print(pcall(function() t[nil] = 1 end)) -- expect: false	tests/lua/table/keys.lua:12: table index is nil
print(pcall(function() t[0 / 0] = nil end))
-- expect: false	tests/lua/table/keys.lua:13: table index is NaN

-- One instruction reads and writes a field in tables of every layout.
local function bump(record) record.count = (record.count or 0) + 1; return record.count end
local total = 0
for fillers = 0, 300, 7 do
  local record = {}
  for index = 1, fillers do record["filler" .. index] = 1000 end
  total = total + bump(record) + bump(record)
end
print(total) -- expect: 129
