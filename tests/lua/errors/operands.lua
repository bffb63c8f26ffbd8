local function fail(code) print(select(2, pcall(assert(load(code, "=code"))))) end
fail("return 1 < '2'") -- expect: code:1: attempt to compare number with string
fail("return {} <= {}") -- expect: code:1: attempt to compare two table values
fail("return nil > 1") -- expect: code:1: attempt to compare number with nil
fail("return 1.5 >= true") -- expect: code:1: attempt to compare boolean with number
fail("return 'a' + 1") -- expect: code:1: attempt to add a 'string' with a 'number'
fail("return {} + '1'") -- expect: code:1: attempt to add a 'table' with a 'string'
fail("return 'a' | 1")
-- expect: code:1: attempt to perform bitwise operation on a string value (constant 'a')
fail("return '1.5' | 1")
-- expect: code:1: attempt to perform bitwise operation on a string value (constant '1.5')
fail("return 1 // 0") -- expect: code:1: attempt to divide by zero
fail("return 1 % 0") -- expect: code:1: attempt to perform 'n%0'
fail("for _ in 5 do end")
-- expect: code:1: attempt to call a number value (for iterator 'for iterator')
fail("return setmetatable({}, { __add = 1 }) + 1")
-- expect: code:1: attempt to call a number value (metamethod 'add')
fail("return setmetatable({}, { __index = 1 }).x") -- expect: code:1: attempt to index a number value
fail("setmetatable({}, { __newindex = true }).x = 1")
-- expect: code:1: attempt to index a boolean value

-- A metatable's `__name` stands for the type.
fail("return setmetatable({}, { __name = 'Point' }) + 1")
-- expect: code:1: attempt to perform arithmetic on a Point value
fail("return io.stdout < setmetatable({}, { __name = 'Point' })")
-- expect: code:1: attempt to compare FILE* with Point
fail("return select(io.stdout)")
-- expect: code:1: bad argument #1 to 'select' (number expected, got FILE*)

-- A bad argument names the function as the caller did.
fail("setmetatable(1)")
-- expect: code:1: bad argument #1 to 'setmetatable' (table expected, got number)
fail("local alias = table.concat; alias()")
-- expect: code:1: bad argument #1 to 'alias' (table expected, got no value)
fail("('x'):rep({})") -- expect: code:1: bad argument #1 to 'rep' (number expected, got table)
fail("local t = { rep = string.rep }; t:rep(1)")
-- expect: code:1: calling 'rep' on bad self (string expected, got table)
fail("for _ in next, 1 do end")
-- expect: code:1: bad argument #1 to 'for iterator' (table expected, got number)
fail("return setmetatable({}, { __index = string.rep }).x")
-- expect: code:1: bad argument #1 to 'index' (string expected, got table)
