local function failure(pattern) return select(2, pcall(string.match, ("a"):rep(300), pattern)) end
print(failure("a%")) -- expect: malformed pattern (ends with '%')
print(failure("[a")) -- expect: malformed pattern (missing ']')
print(failure("[]")) -- expect: malformed pattern (missing ']')
print(failure("[a%]")) -- expect: malformed pattern (missing ']')
print(failure("%b(")) -- expect: malformed pattern (missing arguments to '%b')
print(failure("%fa")) -- expect: missing '[' after '%f' in pattern
print(failure("(a")) -- expect: unfinished capture
print(failure("a)")) -- expect: invalid pattern capture
print(failure("(a)%2")) -- expect: invalid capture index %2
print(failure("(a%1)")) -- expect: invalid capture index %1
print(failure("%0")) -- expect: invalid capture index %0

-- A fault counts only once the match reaches it.
print(failure("b[")) -- expect: nil

print(select("#", failure(("(a)"):rep(32))), failure(("(a)"):rep(33)))
-- expect: 32	too many captures
print(#failure(("a?"):rep(199)), failure(("a?"):rep(200))) -- expect: 199	pattern too complex
