local bytes = {}
for code = 0, 255 do bytes[#bytes + 1] = string.char(code) end
bytes = table.concat(bytes)

local function count(class) return select(2, bytes:gsub(class, "")) end
for letter in ("acdglpsuwxz"):gmatch(".") do
  print(letter, count("%" .. letter), count("%" .. letter:upper()))
  -- expect: a	52	204
  -- expect: c	33	223
  -- expect: d	10	246
  -- expect: g	94	162
  -- expect: l	26	230
  -- expect: p	32	224
  -- expect: s	6	250
  -- expect: u	26	230
  -- expect: w	62	194
  -- expect: x	22	234
  -- expect: z	1	255
end

local function members(set)
  local found = {}
  for member in bytes:gmatch(set) do found[#found + 1] = member end
  return table.concat(found)
end
print(members("%p")) -- expect: !"#$%&'()*+,-./:;<=>?@[\]^_`{|}~
print(members("[a-c%d_]"), members("[^%c%P!-z]")) -- expect: 0123456789_abc	{|}~
print(members("[]]"), members("[%]%-]"), members("[a-]"), members("[-a]"), members("[a^]"))
-- expect: ]	-]	-a	-a	^a
print(count("[^]]"), count("[z-a]"), count("[\128-\255]"), count("."), count("%y"))
-- expect: 255	0	128	256	1
