print(io.open("no/such/file")) -- expect: nil	no/such/file: No such file or directory	2
print(io.open(".", "w")) -- expect: nil	.: Is a directory	21
print(io.open("."):read()) -- expect: nil	Is a directory	21
print(pcall(io.open, "x", "rw")) -- expect: false	bad argument #2 to 'io.open' (invalid mode)
print(pcall(io.open, "x", "rb+")) -- expect: false	bad argument #2 to 'io.open' (invalid mode)
print(pcall(io.open)) -- expect: false	bad argument #1 to 'io.open' (string expected, got no value)

local file = io.tmpfile()
print(io.type(file), io.type(42), tostring(file):match("^file %(0x%x+%)$") ~= nil)
-- expect: file	nil	true
print(file:close(), io.type(file), tostring(file)) -- expect: true	closed file	file (closed)
print(pcall(file.read, file)) -- expect: false	attempt to use a closed file
print(pcall(io.close, file)) -- expect: false	attempt to use a closed file
print(pcall(function() io.stdout.write(42) end))
-- expect: false	tests/lua/io/open_and_close.lua:14: bad argument #1 to 'write' (FILE* expected, got number)
print(pcall(io.type)) -- expect: false	bad argument #1 to 'io.type' (value expected)
print(pcall(string.rep, file))
-- expect: false	bad argument #1 to 'string.rep' (string expected, got FILE*)

-- A closed file stays closed when another takes its place.
local other = io.tmpfile()
print(pcall(file.write, file, "x")) -- expect: false	attempt to use a closed file
print(other:seek("end")) -- expect: 0

print(io.stdout:close()) -- expect: nil	cannot close standard file
print(io.type(io.stdout)) -- expect: file

do
  local scoped <close> = io.tmpfile()
  file = scoped
end
print(io.type(file)) -- expect: closed file

-- Collecting a file flushes and closes it.
local name = os.tmpname()
local function forget() io.open(name, "w"):write("kept") end
forget()
collectgarbage()
print(io.open(name):read("a")) -- expect: kept
os.remove(name)
