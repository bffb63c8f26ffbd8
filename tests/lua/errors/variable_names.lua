local function fail(code) print(select(2, pcall(assert(load(code, "=code"))))) end
fail("missing()") -- expect: code:1: attempt to call a nil value (global 'missing')
fail("local x; x()") -- expect: code:1: attempt to call a nil value (local 'x')
fail("local x; (function() x() end)()") -- expect: code:1: attempt to call a nil value (upvalue 'x')
fail("local t = {}; t.field()") -- expect: code:1: attempt to call a nil value (field 'field')
fail("local t = {}; t:method()") -- expect: code:1: attempt to call a nil value (method 'method')
fail("local t = {}; return t.a.b") -- expect: code:1: attempt to index a nil value (field 'a')
fail("local t = { a = {} }; t.a.b.c = 1") -- expect: code:1: attempt to index a nil value (field 'b')
fail("local t, key = {}, 'k'; return t[key].x")
-- expect: code:1: attempt to index a nil value (field '?')
fail("local t = {}; return t[1].x")
-- expect: code:1: attempt to index a nil value (field 'integer index')
fail("local x; x:method()") -- expect: code:1: attempt to index a nil value (local 'x')
fail("local x = 1; return (function() x.y = 1 end)()")
-- expect: code:1: attempt to index a number value (upvalue 'x')
fail("local _ENV = {}; return missing.x")
-- expect: code:1: attempt to index a nil value (global 'missing')
fail("return missing + 1")
-- expect: code:1: attempt to perform arithmetic on a nil value (global 'missing')
fail("local a, b = 1, {}; return a * b")
-- expect: code:1: attempt to perform arithmetic on a table value (local 'b')
fail("local t = {}; return -t.x")
-- expect: code:1: attempt to perform arithmetic on a nil value (field 'x')
fail("local x = true; return x & 1")
-- expect: code:1: attempt to perform bitwise operation on a boolean value (local 'x')
fail("local x = 1.5; return 1 << x") -- expect: code:1: number (local 'x') has no integer representation
fail("local x = {}; return 'a' .. x .. 'b'")
-- expect: code:1: attempt to concatenate a table value (local 'x')
fail("return 'a' .. 1 .. missing")
-- expect: code:1: attempt to concatenate a nil value (global 'missing')
fail("local x = 5; return #x") -- expect: code:1: attempt to get length of a number value (local 'x')
fail("('text')()") -- expect: code:1: attempt to call a string value (constant 'text')

-- A value that has no single origin has no name.
fail("return (missing or other).x") -- expect: code:1: attempt to index a nil value
fail("return (function() end)().x") -- expect: code:1: attempt to index a nil value
fail("do local gone = 1 end; ({}).x.y = 1") -- expect: code:1: attempt to index a nil value (field 'x')

-- A name ends at its first zero byte.
fail("('a\\0b')()") -- expect: code:1: attempt to call a string value (constant 'a')
fail("({})['a\\0b']()") -- expect: code:1: attempt to call a nil value (field 'a')
fail("return -setmetatable({}, { __name = 'My\\0Type' })")
-- expect: code:1: attempt to perform arithmetic on a My value

-- Only some constant expressions are folded, and that decides what has a name.
fail("(true and missing)()") -- expect: code:1: attempt to call a nil value (global 'missing')
fail("(nil and 1 or missing)()") -- expect: code:1: attempt to call a nil value
fail("(1 < 2 and missing)()") -- expect: code:1: attempt to call a nil value
fail("('a' or 'b')()") -- expect: code:1: attempt to call a string value
fail("local x <const> = 1 / 2; x()") -- expect: code:1: attempt to call a number value
fail("local x <const> = 1 / 0; x()") -- expect: code:1: attempt to call a number value (local 'x')
fail("local x <const> = -0.0; x()") -- expect: code:1: attempt to call a number value (local 'x')
fail("local x <const> = 1 == 1; x()") -- expect: code:1: attempt to call a boolean value (local 'x')
fail("local x <const> = (print('tested') or 1) and 2; x()") -- expect: tested
-- expect: code:1: attempt to call a number value
fail("local x <const> = not ((1 or 3) and 2); x()") -- expect: code:1: attempt to call a boolean value
fail("local x <const> = (1 or 2) and nil or 3; x()") -- expect: code:1: attempt to call a number value
fail("local x <const> = (nil or print) and 2; x()") -- expect: code:1: attempt to call a number value (local 'x')
fail("(not (print or 1) or missing)()") -- expect: code:1: attempt to call a nil value (global 'missing')
