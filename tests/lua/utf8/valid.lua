local text = "añ€😀"
print(utf8.char(97, 241, 8364, 128512), #utf8.char(), #utf8.char(0x7fffffff))
-- expect: añ€😀	0	6
print(utf8.len(text), utf8.len(text, 4), utf8.len(text, 1, 2), utf8.len(text, #text + 1))
-- expect: 4	2	2	0
print(utf8.codepoint(text), utf8.codepoint(text, 2, -1)) -- expect: 97	241	8364	128512
for position, code in utf8.codes(text) do
  print(position, code)
  -- expect: 1	97
  -- expect: 2	241
  -- expect: 4	8364
  -- expect: 7	128512
end
print(text:gsub(utf8.charpattern, "<%0>")) -- expect: <a><ñ><€><😀>	4

print(utf8.offset(text, 3), utf8.offset(text, 5), utf8.offset(text, 6)) -- expect: 4	11	nil
print(utf8.offset(text, -1), utf8.offset(text, -4), utf8.offset(text, -5)) -- expect: 7	1	nil
print(utf8.offset(text, 0, 6), utf8.offset(text, 2, 4), utf8.offset(text, -1, 4))
-- expect: 4	7	2
