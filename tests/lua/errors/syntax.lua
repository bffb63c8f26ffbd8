local function problem(code) print(select(2, load(code, "=code"))) end
problem("x = ") -- expect: code:1: unexpected symbol near <eof>
problem("x y") -- expect: code:1: syntax error near 'y'
problem("f() = 1") -- expect: code:1: syntax error near '='
problem("local 1") -- expect: code:1: <name> expected near '1'
problem("for i do end") -- expect: code:1: '=' or 'in' expected near 'do'
problem("if x then\n\nelse") -- expect: code:3: 'end' expected (to close 'if' at line 1) near <eof>
problem("x = { 1,\n2") -- expect: code:2: '}' expected (to close '{' at line 1) near <eof>
problem("return 1; x = 2") -- expect: code:1: <eof> expected near 'x'
problem("function f() return ... end")
-- expect: code:1: cannot use '...' outside a vararg function near '...'
problem("x = 'open") -- expect: code:1: unfinished string near <eof>
problem("x = [[open") -- expect: code:1: unfinished long string (starting at line 1) near <eof>
problem("--[[open") -- expect: code:1: unfinished long comment (starting at line 1) near <eof>
problem("x = '\\q'") -- expect: code:1: invalid escape sequence near ''\q'
problem("x = '\\256'") -- expect: code:1: decimal escape too large near ''\256''
problem("x = '\\u{80000000}'") -- expect: code:1: UTF-8 value too large near ''\u{80000000'
problem("x = 1e+") -- expect: code:1: malformed number near '1e+'
problem("x = \1") -- expect: code:1: unexpected symbol near '<\1>'

-- Long chunk names are shortened.
print(select(2, load("?", "@" .. ("folder/"):rep(20) .. "file.lua")))
-- expect: ...older/folder/folder/folder/folder/folder/folder/file.lua:1: unexpected symbol near '?'
print(select(2, load("?", "=" .. ("name"):rep(30))))
-- expect: namenamenamenamenamenamenamenamenamenamenamenamenamenamenam:1: unexpected symbol near '?'
print(select(2, load("?" .. ("text"):rep(30))))
-- expect: [string "?texttexttexttexttexttexttexttexttexttexttext..."]:1: unexpected symbol near '?'
