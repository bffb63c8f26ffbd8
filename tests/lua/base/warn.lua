print(select("#", warn("@unknown control")), select("#", warn("off by ", "default ", 1)))
-- expect: 0	0
print(pcall(warn)) -- expect: false	bad argument #1 to 'warn' (string expected, got no value)
print(pcall(warn, "text", {})) -- expect: false	bad argument #2 to 'warn' (string expected, got table)
