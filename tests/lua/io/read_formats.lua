local function holding(text)
  local file = assert(io.tmpfile())
  file:write(text):seek("set")
  return file
end

local file = holding("one\ntwo\r\n\nlast")
print(file:read()) -- expect: one
print(file:read("L") == "two\r\n") -- expect: true
print(file:read("*l") == "") -- expect: true
print(file:read(2, 0, 100)) -- expect: la		st
print(file:read("a") == "", file:read("l"), file:read(0), file:read(1)) -- expect: true	nil	nil	nil

-- Reading stops at the first format that fails.
print(holding("7 x\nrest"):read("n", "n", "l")) -- expect: 7	nil
print(holding("a\0b\255\n"):read():byte(1, -1)) -- expect: 97	0	98	255
print(holding("abc"):read(math.maxinteger >> 40), holding("abc"):read(2.0)) -- expect: abc	ab

-- Lines and counts that span several buffers.
local long = ("0123456789"):rep(300000)
file = holding(long .. "\n" .. long)
print(file:read() == long, file:read(#long - 1) == long:sub(1, -2), file:read("a"))
-- expect: true	true	9

print(pcall(function() return file:read("x") end))
-- expect: false	tests/lua/io/read_formats.lua:25: bad argument #1 to 'read' (invalid format)
print(pcall(function() return file:read(1.5) end))
-- expect: false	tests/lua/io/read_formats.lua:27: bad argument #1 to 'read' (number has no integer representation)
print(pcall(function() return file:read({}) end))
-- expect: false	tests/lua/io/read_formats.lua:29: bad argument #1 to 'read' (string expected, got table)
print(pcall(function() return file:read("5") end))
-- expect: false	tests/lua/io/read_formats.lua:31: bad argument #1 to 'read' (invalid format)
print(pcall(function() return file:read(-1) end)) -- expect: false	not enough memory
