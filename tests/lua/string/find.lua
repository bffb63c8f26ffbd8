local text = "one two (three) two"
print(text:find("two")) -- expect: 5	7
print(text:find("two", 6)) -- expect: 17	19
print(text:find("two", -3)) -- expect: 17	19
print(text:find("four")) -- expect: nil
print(text:find("(three)", 1, true)) -- expect: 9	15
print(text:find("(t%a+)%)")) -- expect: 10	15	three
print(text:find("e)")) -- expect: 14	15

-- The empty string is found at every position up to one past the end.
print(text:find("", #text + 1)) -- expect: 20	19
print(text:find("", #text + 2)) -- expect: nil
print(text:match("^", #text + 2)) -- expect: nil

-- An anchor holds at the starting position.
print(text:find("^two"), text:find("^two", 5)) -- expect: nil	5	7
print(text:find("two$")) -- expect: 17	19
print(("a^b$c"):match("a^b$c")) -- expect: a^b$c

print(("a\0b"):find("\0"), ("a\0b"):find("[\0].")) -- expect: 2	2	3
print((("ab"):rep(1000) .. "c"):find("abc")) -- expect: 1999	2001
