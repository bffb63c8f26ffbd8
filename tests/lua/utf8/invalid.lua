-- A stray continuation, a cut sequence, an overlong one, and a byte that starts nothing.
for _, text in ipairs({ "a\x80", "ab\xe2\x82", "\xc0\x80", "\xfe" }) do
  print(utf8.len(text, 1, -1, true))
  -- expect: nil	2
  -- expect: nil	3
  -- expect: nil	1
  -- expect: nil	1
end

-- Surrogates and codes past Unicode pass only when asked for.
local beyond = "\u{d800}\u{7fffffff}"
print(utf8.len(beyond), utf8.len(beyond, 1, -1, true), utf8.codepoint(beyond, 1, -1, true))
-- expect: nil	2	55296	2147483647
for position, code in utf8.codes(beyond, true) do
  print(position, code)
  -- expect: 1	55296
  -- expect: 4	2147483647
end

local function failure(...) return select(2, pcall(...)) end
print(failure(utf8.codepoint, beyond)) -- expect: invalid UTF-8 code
print(failure(utf8.codes("a\x80"))) -- expect: invalid UTF-8 code
print(failure(utf8.codes, "\x80")) -- expect: bad argument #1 to 'utf8.codes' (invalid UTF-8 code)
print(failure(utf8.char, 1 << 31)) -- expect: bad argument #1 to 'utf8.char' (value out of range)
print(failure(utf8.codepoint, "a", 0))
-- expect: bad argument #2 to 'utf8.codepoint' (out of bounds)
print(failure(utf8.codepoint, "a", 1, 2))
-- expect: bad argument #3 to 'utf8.codepoint' (out of bounds)
print(failure(utf8.len, "a", 3))
-- expect: bad argument #2 to 'utf8.len' (initial position out of bounds)
print(failure(utf8.len, "a", 1, 2))
-- expect: bad argument #3 to 'utf8.len' (final position out of bounds)
print(failure(utf8.offset, "a", 1, 3))
-- expect: bad argument #3 to 'utf8.offset' (position out of bounds)
print(failure(utf8.offset, "ñ", 1, 2)) -- expect: initial position is a continuation byte
