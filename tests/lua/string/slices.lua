-- Positions count from 1, or from the end when negative, and are clipped to the string.
local word = "moonstep"
print(word:sub(5), word:sub(1, 4), word:sub(-3, -2), word:sub(0, 100))
-- expect: step	moon	te	moonstep
print(#word:sub(5, 4), #word:sub(9), #word:sub(1, -9), #word:sub(1, 0)) -- expect: 0	0	0	0
print(word:sub(math.mininteger, math.maxinteger), #word:sub(math.maxinteger, math.mininteger))
-- expect: moonstep	0
print(word:byte(), word:byte(-1), word:byte(2, 4)) -- expect: 109	112	111	111	110
print(select("#", word:byte(0)), select("#", word:byte(9)), select("#", word:byte(-9)))
-- expect: 0	0	0

-- Numbers stand in for strings, and numerals for numbers.
print(string.sub(12345, "2", 3.0), string.len(-1.5), string.byte(7)) -- expect: 23	4	55
print(pcall(string.sub, word, 1.5))
-- expect: false	bad argument #2 to 'string.sub' (number has no integer representation)
print(pcall(string.sub, word))
-- expect: false	bad argument #2 to 'string.sub' (number expected, got no value)
print(pcall(string.len, {}))
-- expect: false	bad argument #1 to 'string.len' (string expected, got table)

print(string.char(76, 117, 97), #string.char(), string.char(0, 255):byte(1, 2))
-- expect: Lua	0	0	255
print(pcall(string.char, 65, 256))
-- expect: false	bad argument #2 to 'string.char' (value out of range)
print(pcall(string.char, -1))
-- expect: false	bad argument #1 to 'string.char' (value out of range)

-- One position twice, inside the string and outside it.
for _, position in ipairs({ 1, 8, -1, 0, 9, math.mininteger }) do
  print("[" .. word:sub(position, position) .. "]", word:byte(position, position))
  -- expect: [m]	109
  -- expect: [p]	112
  -- expect: [p]	112
  -- expect: []
  -- expect: []
  -- expect: []
end
print(word:byte(2, 3, 2)) -- expect: 111	111
