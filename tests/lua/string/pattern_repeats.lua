print(("<a><b>"):match("<(.*)>"), ("<a><b>"):match("<(.-)>")) -- expect: a><b	a
print(("aaab"):match("^(a*)(ab)$")) -- expect: aa	ab
print(("aaab"):match("^(a-)(a?b)$")) -- expect: aa	ab
print(("ab"):match("^a?()ab")) -- expect: 1
print(("b"):match("a+b"), ("aab"):match("(a+)(a+)b")) -- expect: nil	a	a
print(("  padded text \n"):match("^%s*(.-)%s*$")) -- expect: padded text
print(("dir/sub/file.tar.gz"):match("^(.*)/([^/]-)%.([^.]*)$")) -- expect: dir/sub	file.tar	gz
print(("*-+?"):match("*%-%+%?")) -- expect: *-+?

-- Captures nest, and an empty one is a position.
print(("key = 42"):match("((%a+) = ())(%d+)()")) -- expect: key = 	key	7	42	9
print(([[say "it's" ok]]):match("([\"'])(.-)%1")) -- expect: "	it's
print(("aa"):match("()%1")) -- expect: nil

print(("f(a(b)c) (d"):match("%b()"), ("(a(b)"):match("%b()"), ("'a''b'"):match("%b''"))
-- expect: (a(b)c)	(b)	'a'
print(("cat concat cats cat"):gsub("%f[%a]cat%f[%A]", "dog")) -- expect: dog concat cats dog	2
print(("word"):find("%f[\0]")) -- expect: 5	4

-- A long run needs no deep stack.
print(#("a"):rep(300000):match("^(.-)a?$"), #("a"):rep(300000):match("^(.*)a"))
-- expect: 299999	299999
