print(io.input() == io.stdin, io.output() == io.stdout) -- expect: true	true
print(io.read("a") == "", io.read()) -- expect: true	nil

local name = os.tmpname()
io.output(name)
print(io.write("first\n", 2, "\n") == io.output()) -- expect: true
print(io.flush() and io.close()) -- expect: true
print(pcall(io.write, "x")) -- expect: false	default output file is closed
print(pcall(io.flush)) -- expect: false	default output file is closed
print(io.output(io.stdout) == io.stdout) -- expect: true

io.input(name)
print(io.read()) -- expect: first
for line in io.lines() do print(line) end -- expect: 2
print(io.type(io.input())) -- expect: file
io.input():close()
print(pcall(io.read)) -- expect: false	default input file is closed
print(pcall(io.lines)) -- expect: false	attempt to use a closed file

print(pcall(io.input, "no/such/file"))
-- expect: false	cannot open file 'no/such/file' (No such file or directory)
print(pcall(io.output, {}))
-- expect: false	bad argument #1 to 'io.output' (FILE* expected, got table)
os.remove(name)
