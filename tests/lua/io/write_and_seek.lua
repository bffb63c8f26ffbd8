local name = os.tmpname()
local function contents()
  local file <close> = assert(io.open(name))
  return file:read("a")
end

local file = assert(io.open(name, "w+"))
print(file:write("a", 1, " ", 2.5, " ", 3.0, " ", 1e100, " ", math.mininteger) == file)
-- expect: true
print(file:seek(), file:seek("set", 1), file:read(1), file:seek("cur"), file:seek("cur", -2))
-- expect: 36	1	1	2	0
print(file:read("a")) -- expect: a1 2.5 3 1e+100 -9223372036854775808
print(file:seek("set", -1)) -- expect: nil	Invalid argument	22
print(pcall(function() file:seek("middle") end))
-- expect: false	tests/lua/io/write_and_seek.lua:14: bad argument #1 to 'seek' (invalid option 'middle')
print(pcall(function() file:write("x", {}) end))
-- expect: false	tests/lua/io/write_and_seek.lua:16: bad argument #2 to 'write' (string expected, got table)
file:close()

-- A write lands where reading has got to, not where the buffer has.
io.open(name, "wb"):write("abcdef"):close()
file = assert(io.open(name, "r+b"))
print(file:read(2), file:write("XY"):read(1), file:seek("end")) -- expect: ab	e	6
file:close()
print(contents()) -- expect: abXYef

file = assert(io.open(name, "a"))
print(file:seek()) -- expect: 6
file:seek("set")
file:write("!"):close()
file = assert(io.open(name, "a+"))
print(file:read(3), file:write("?"):seek()) -- expect: abX	8
file:close()
print(contents()) -- expect: abXYef!?

print(io.open(name):write("x")) -- expect: nil	Bad file descriptor	9
print(io.open(name, "a"):read()) -- expect: nil	Bad file descriptor	9

-- Small and large writes keep their order.
local large = ("x"):rep(100000)
io.open(name, "w"):write("<", large, "|", large, ">"):close()
print(contents() == "<" .. large .. "|" .. large .. ">") -- expect: true
os.remove(name)
