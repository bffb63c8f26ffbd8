print(("Moon 5.4"):upper(), ("Moon 5.4"):lower(), ("Moon"):reverse())
-- expect: MOON 5.4	moon 5.4	nooM
-- Only ASCII has a case.
print(("\233"):upper():byte(), ("\201"):lower():byte()) -- expect: 233	201

print(("ab"):rep(3), ("ab"):rep(3, ", "), ("ab"):rep(1, ", "), (""):rep(3, "-"))
-- expect: ababab	ab, ab, ab	ab	--
print(#("ab"):rep(0, "-"), #("ab"):rep(-1)) -- expect: 0	0
local long = ("abc"):rep(100001, "-")
print(#long, long:sub(-9), select(2, long:gsub("abc%-", ""))) -- expect: 400003	c-abc-abc	100000

print(pcall(string.rep, "ab", 1 << 30)) -- expect: false	resulting string too large
print(pcall(string.rep, "", math.maxinteger, "ab")) -- expect: false	resulting string too large
print(pcall(string.byte, ("x"):rep(2000000), 1, -1))
-- expect: false	stack overflow (string slice too long)
