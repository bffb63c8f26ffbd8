local function line(code) return select(2, pcall(assert(load(code, "=code")))):match("^code:(%d+):") end
print(line("local a = 1\n+\n{}"), line("local a = {}\n..\n'x'"), line("local a =\n-\n{}"))
-- expect: 2	2	2
print(line("local t = {}\nreturn t\n.a\n.b"), line("missing(\n1,\n2\n)"), line("local t = {}\nt\n:method\n()"))
-- expect: 4	1	4
print(line("for i = 1,\n'x'\ndo\nend"), line("for k in\n1\ndo\nend"), line("\nfunction missing.f()\nend"))
-- expect: 3	2	2
print(line("local t = {\n1,\nx = 1 < {},\n}"), line("if false then\nelseif 1 < {} then\nend"))
-- expect: 3	2
print(line("--[[\n\n]] local s = [[\n\n]] error('x')"), line(("\n"):rep(70000) .. "error('x')"))
-- expect: 5	70001
