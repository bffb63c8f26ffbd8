local a, b, one = 0xF0, 0x3C, 1
print(a & b, a | b, a ~ b, ~a, a << 4, a >> 4) -- expect: 48	252	204	-241	3840	15
print(one << 63, one << 64, one << -1, -one >> 1, -one >> 63, -one >> 64)
-- expect: -9223372036854775808	0	0	9223372036854775807	1	0
print(a << -4, a >> -4, -one << -64, -one >> -64) -- expect: 15	3840	0	0
for _, count in ipairs({ math.mininteger, math.maxinteger, 1 << 32 }) do
  print(-one << count, -one >> count)
end
-- expect: 0	0
-- expect: 0	0
-- expect: 0	0
print(3.0 & one, 2 ^ 53 | 0, -2 ^ 63 | 0) -- expect: 1	9007199254740992	-9223372036854775808
for _, value in ipairs({ 1.5, 2 ^ 63, math.huge, 0 / 0, "1" }) do
  print(pcall(function() return one | value end))
end
-- expect: false	tests/lua/language/bitwise.lua:14: number (upvalue 'value') has no integer representation
-- expect: false	tests/lua/language/bitwise.lua:14: number (upvalue 'value') has no integer representation
-- expect: false	tests/lua/language/bitwise.lua:14: number (upvalue 'value') has no integer representation
-- expect: false	tests/lua/language/bitwise.lua:14: number (upvalue 'value') has no integer representation
-- expect: false	tests/lua/language/bitwise.lua:14: attempt to perform bitwise operation on a string value (upvalue 'value')
