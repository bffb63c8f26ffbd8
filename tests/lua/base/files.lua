local path = os.tmpname()
local function write(text) assert(io.open(path, "wb")):write(text):close() end
local function hide(message) return (message:gsub("^.-:(%d)", "FILE:%1")) end

write("return marker, 2, ...")
print(dofile(path)) -- expect: nil	2
print(loadfile(path, "t", { marker = "own" })(3)) -- expect: own	2	3
print(loadfile(path, "b")) -- expect: nil	attempt to load a text chunk (mode is 'b')

write("\xEF\xBB\xBF#!/bin/lua\r\n\r\nerror('third line')")
print(hide(select(2, pcall(dofile, path)))) -- expect: FILE:3: third line
write("x = = 1")
print(hide(select(2, loadfile(path))), (pcall(dofile, path)))
-- expect: FILE:1: unexpected symbol near '='	false

write("return coroutine.yield('from the file') + 1")
local run = coroutine.wrap(dofile)
print(run(path), run(1)) -- expect: from the file	2

os.remove(path)
print(loadfile("no/such/file.lua"))
-- expect: nil	cannot open no/such/file.lua: No such file or directory
print(pcall(dofile, "no/such/file.lua"))
-- expect: false	cannot open no/such/file.lua: No such file or directory
