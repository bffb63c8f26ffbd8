local name = os.tmpname()
local writer, reader = assert(io.open(name, "w")), assert(io.open(name))
local function arrived() return "[" .. reader:read("a"):gsub("\n", "/") .. "]" end

writer:write("held")
print(arrived()) -- expect: []
print(writer:flush() and arrived()) -- expect: [held]
print(writer:setvbuf("no")) -- expect: true
writer:write("now")
print(arrived()) -- expect: [now]
writer:close()

writer = assert(io.open(name, "a"))
writer:setvbuf("line")
writer:write("part")
print(arrived()) -- expect: []
writer:write(" one\npart two")
print(arrived()) -- expect: [part one/]
writer:close()
print(arrived()) -- expect: [part two]

print(pcall(function() reader:setvbuf("some") end))
-- expect: false	tests/lua/io/buffering.lua:22: bad argument #1 to 'setvbuf' (invalid option 'some')
print(pcall(function() reader:setvbuf() end))
-- expect: false	tests/lua/io/buffering.lua:24: bad argument #1 to 'setvbuf' (string expected, got no value)
os.remove(name)
