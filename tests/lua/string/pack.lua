local function hex(...)
  return (string.pack(...):gsub(".", function(byte) return ("%02x"):format(byte:byte()) end))
end
print(hex("<i2 >i2 b B", 1, 1, -1, 255), hex(">i3", -2), hex(">I9", -1), hex(">i9", -2))
-- expect: 01000001ffff	fffffe	00ffffffffffffffff	fffffffffffffffffe
print(hex(">f", 1.5), hex("<d", -2)) -- expect: 3fc00000	00000000000000c0
print(hex("z s1 c3 x", "a", "bc", "d")) -- expect: 610002626364000000
print(hex("<!4 b i4 b Xi2", 1, 2, 3), hex("<!2 b i8", 1, 2))
-- expect: 01000000020000000300	01000200000000000000
print(string.packsize("<!8 b d"), string.packsize("b d"), string.packsize("c2147483639 c8"))
-- expect: 16	9	2147483647

print(string.unpack("<i2 >I2 b", "\254\255\1\0\128")) -- expect: -2	256	-128	6
print(string.unpack("z s1 c2", "a\0\2bcde")) -- expect: a	bc	de	8
print(string.unpack(">f", "..\63\192\0\0", -4)) -- expect: 1.5	7
print(string.unpack("<!4 i4", "....\7\0\0\0", 2)) -- expect: 7	9
print(string.unpack("<i16", ("\255"):rep(16))) -- expect: -1	17

local function failure(...) return select(2, pcall(...)) end
print(failure(string.pack, "b", 128))
-- expect: bad argument #2 to 'string.pack' (integer overflow)
print(failure(string.pack, "B", -1))
-- expect: bad argument #2 to 'string.pack' (unsigned overflow)
print(failure(string.pack, "c1", "ab"))
-- expect: bad argument #2 to 'string.pack' (string longer than given size)
print(failure(string.pack, "s1", ("a"):rep(256)))
-- expect: bad argument #2 to 'string.pack' (string length does not fit in given size)
print(failure(string.pack, "z", "\0"))
-- expect: bad argument #2 to 'string.pack' (string contains zeros)
print(failure(string.pack, "b b", 1))
-- expect: bad argument #3 to 'string.pack' (number expected, got nil)
print(failure(string.pack, "i17", 1)) -- expect: integral size (17) out of limits [1,16]
print(failure(string.pack, "c")) -- expect: missing size for format option 'c'
print(failure(string.pack, "y")) -- expect: invalid format option 'y'
print(failure(string.pack, "Xz"))
-- expect: bad argument #1 to 'string.pack' (invalid next option for option 'X')
print(failure(string.pack, "!4 i3", 1))
-- expect: bad argument #1 to 'string.pack' (format asks for alignment not power of 2)
print(failure(string.packsize, "z"))
-- expect: bad argument #1 to 'string.packsize' (variable-length format)
print(failure(string.packsize, "c2147483639 c9"))
-- expect: bad argument #1 to 'string.packsize' (format result too large)
print(failure(string.unpack, "i2", "a"))
-- expect: bad argument #2 to 'string.unpack' (data string too short)
print(failure(string.unpack, "s8", ("\255"):rep(8)))
-- expect: bad argument #2 to 'string.unpack' (data string too short)
print(failure(string.unpack, "z", "a"))
-- expect: bad argument #2 to 'string.unpack' (unfinished string for format 'z')
print(failure(string.unpack, "b", "a", 3))
-- expect: bad argument #3 to 'string.unpack' (initial position out of string)
print(failure(string.unpack, "<i9", "\0\0\0\0\0\0\0\0\1"))
-- expect: 9-byte integer does not fit into Lua Integer
