print(("one two"):gsub("%a+", "<%0>")) -- expect: <one> <two>	2
print(("one two"):gsub("(%a+) (%a+)", "%2 %1 100%%")) -- expect: two one 100%	1
print(("one two"):gsub("%a+", "%1%1", 1)) -- expect: oneone two	1
print(("one two"):gsub("o", "0", 0)) -- expect: one two	0
print(("one two"):gsub("^%a", 1.5)) -- expect: 1.5ne two	1
print(("abc"):gsub("()b", "%1")) -- expect: a2c	1
print(("abc"):gsub("", "-")) -- expect: -a-b-c-	4
print(("a,,b"):gsub("[^,]*", "x")) -- expect: x,x,x	3

-- With a table or a function, false and nil keep the match.
print(("$a $b $c"):gsub("%$(%a)", { a = "one", b = false })) -- expect: one $b $c	3
print(("abc"):gsub("()", setmetatable({}, { __index = function(_, key) return key * 10 end })))
-- expect: 10a20b30c40	4
print(("2x3 4x5"):gsub("(%d)x(%d)", function(left, right) return left * right end))
-- expect: 6 20	2
print(("abc"):gsub(".", function() end)) -- expect: abc	3

-- A callback may use the pattern that called it.
local function nest(text)
  return (text:gsub("%b()", function(group) return "[" .. nest(group:sub(2, -2)) .. "]" end))
end
print(nest("a(b(c)d(e))f(g)")) -- expect: a[b[c]d[e]]f[g]

print(pcall(string.gsub, "a", "a", "%2")) -- expect: false	invalid capture index %2
print(pcall(string.gsub, "a", "a", "%x"))
-- expect: false	invalid use of '%' in replacement string
print(pcall(string.gsub, "a", "a", "%"))
-- expect: false	invalid use of '%' in replacement string
print(pcall(string.gsub, "a", "a", { a = true }))
-- expect: false	invalid replacement value (a boolean)
print(pcall(string.gsub, "a", "a"))
-- expect: false	bad argument #3 to 'string.gsub' (string/function/table expected, got no value)

local function endless(text) return text:gsub(".", endless) end
local ok, message = pcall(endless, "a")
print(ok, message:match("stack overflow")) -- expect: false	stack overflow
