local pipe = assert(io.popen("echo one; echo two; exit 4"))
print(pipe:read("l", "l", "l")) -- expect: one	two	nil
print(pipe:seek("set")) -- expect: nil	Illegal seek	29
print(pipe:close()) -- expect: nil	exit	4

pipe = assert(io.popen("tr a-z A-Z", "w"))
pipe:write("through the child\n")
print(pipe:close())
-- expect: THROUGH THE CHILD
-- expect: true	exit	0

print(io.popen("kill -9 $$"):close()) -- expect: nil	signal	9
print(pcall(io.popen, "true", "r+")) -- expect: false	bad argument #2 to 'io.popen' (invalid mode)

-- The child sees what was written before it started.
local name = os.tmpname()
local file <close> = io.open(name, "w"):write("not flushed")
print(io.popen("cat " .. name):read("a")) -- expect: not flushed
os.remove(name)
