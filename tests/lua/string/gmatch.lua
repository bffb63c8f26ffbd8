local function all(...)
  local found = {}
  for capture in string.gmatch(...) do found[#found + 1] = capture end
  return "[" .. table.concat(found, "|") .. "]"
end
print(all("one two  three", "%a+"), all("one two three", "%a+", -7), all("one", "", 5))
-- expect: [one|two|three]	[o|three]	[]

-- An empty match cannot directly follow another match.
print(all("a,,b", "[^,]*"), all("abc", "()"), all("", ".*")) -- expect: [a||b]	[1|2|3|4]	[]
-- There is no anchor.
print(all("^a^b", "^.")) -- expect: [^a|^b]

for key, value in ("x=1, y=2"):gmatch("(%w+)=(%w+)") do
  print(key, value)
  -- expect: x	1
  -- expect: y	2
end

-- Iterators are independent, and stay finished.
local first, second = ("ab"):gmatch("."), ("cd"):gmatch(".")
print(first(), second(), first(), second()) -- expect: a	c	b	d
print(select("#", first()), select("#", first())) -- expect: 0	0
