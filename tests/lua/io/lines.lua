local name = os.tmpname()
io.open(name, "w"):write("1 2\n3 4\n5"):close()

for line in io.lines(name) do print(line) end
-- expect: 1 2
-- expect: 3 4
-- expect: 5
for left, right in io.lines(name, "n", "n") do print(left, right) end
-- expect: 1	2
-- expect: 3	4
-- expect: 5	nil

-- The iterator of `io.lines` closes its file at the end, and so does leaving the loop.
local next_piece, _, _, file = io.lines(name, 100)
print(#next_piece(), select("#", next_piece()), io.type(file)) -- expect: 9	0	closed file
print(pcall(next_piece)) -- expect: false	file is already closed
next_piece, _, _, file = io.lines(name)
for _ in next_piece, nil, nil, file do break end
print(io.type(file)) -- expect: closed file

-- That of a file's own method leaves it open.
file = io.open(name)
for line in file:lines("L") do print(#line) end
-- expect: 4
-- expect: 4
-- expect: 1
print(io.type(file)) -- expect: file

print(pcall(io.lines, "no/such/file"))
-- expect: false	cannot open file 'no/such/file' (No such file or directory)
print(pcall(io.open(name, "a"):lines())) -- expect: false	Bad file descriptor
print(pcall(function() for _ in io.lines(name, "x") do end end))
-- expect: false	tests/lua/io/lines.lua:32: bad argument #2 to 'for iterator' (invalid format)

local formats = {}
for index = 1, 251 do formats[index] = 0 end
print(select("#", io.lines(name, table.unpack(formats, 1, 250))())) -- expect: 250
print(pcall(io.lines, name, table.unpack(formats)))
-- expect: false	bad argument #252 to 'io.lines' (too many arguments)
os.remove(name)
