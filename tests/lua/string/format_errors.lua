local function failure(...) return select(2, pcall(string.format, ...)) end
print(failure("%d %d", 1)) -- expect: bad argument #3 to 'string.format' (no value)
print(failure("%d", 1.5))
-- expect: bad argument #2 to 'string.format' (number has no integer representation)
print(failure("%f", "x"))
-- expect: bad argument #2 to 'string.format' (number expected, got string)
print(failure("%y", 1)) -- expect: invalid conversion '%y' to 'format'
print(failure("%5", 1)) -- expect: invalid conversion '%5' to 'format'
print(failure("%100d", 1)) -- expect: invalid conversion specification: '%100d'
print(failure("%.100f", 1)) -- expect: invalid conversion specification: '%.100f'
print(failure("%#d", 1)) -- expect: invalid conversion specification: '%#d'
print(failure("%05s", 1)) -- expect: invalid conversion specification: '%05s'
print(failure("%.1c", 1)) -- expect: invalid conversion specification: '%.1c'
print(failure("%" .. ("-"):rep(20) .. "d", 1), failure("%" .. ("-"):rep(21) .. "d", 1))
-- expect: 1	invalid format (too long)
print(failure("%5s", "a\0b")) -- expect: bad argument #2 to 'string.format' (string contains zeros)
print(failure("%5q", 1)) -- expect: specifier '%q' cannot have modifiers
print(failure("%q", {})) -- expect: bad argument #2 to 'string.format' (value has no literal form)
