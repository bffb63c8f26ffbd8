local lfs = require "lfs"
local root = os.tmpname()
os.remove(root)
print(lfs.mkdir(root), lfs.chdir(root)) -- expect: true	true
root = lfs.currentdir()
local file = io.open("file", "w+")
file:write("hello"):flush()

-- Attributes
local all, names = lfs.attributes "file", {}
for name, value in pairs(all) do
  assert(lfs.attributes("file", name) == value)
  names[#names + 1] = name
end
table.sort(names)
print(table.concat(names, " ")) -- expect: access blksize blocks change dev gid ino mode modification nlink permissions rdev size uid
os.execute "chmod 641 file; mkfifo pipe"
print(all.mode, all.size, all.nlink, lfs.attributes("file", "permissions"))
-- expect: file	5	1	rw-r----x
print(lfs.attributes(".", "mode"), lfs.attributes("pipe", "mode"), lfs.attributes("/dev/null", "mode"))
-- expect: directory	named pipe	char device
print(lfs.attributes("file", all) == all, all.permissions)
-- expect: true	rw-r----x
print(lfs.attributes "absent\0file") -- expect: nil	cannot obtain information from file 'absent': No such file or directory	2
print(pcall(lfs.attributes, "file", "colour")) -- expect: false	invalid attribute name 'colour'

-- Times
local function times() return lfs.attributes("file", "access"), lfs.attributes("file", "modification") end
print(lfs.touch("file", 10.5, 20), times()) -- expect: true	10	20
print(lfs.touch("file", 30), times()) -- expect: true	30	30
print(lfs.touch "file", times() >= all.change) -- expect: true	true
print(lfs.touch "absent") -- expect: nil	No such file or directory	2

-- Links
print(lfs.link("file", "hard"), lfs.link("file", "soft", true), lfs.attributes("soft", "nlink"))
-- expect: true	true	2
local link = lfs.symlinkattributes "soft"
print(link.mode, link.target, lfs.symlinkattributes("soft", "target"), lfs.symlinkattributes("file").target)
-- expect: link	file	file	nil
print(lfs.symlinkattributes("file", "target")) -- expect: nil	could not obtain link target: Invalid argument	22
print(lfs.link("file", "hard")) -- expect: nil	File exists	17

-- Listings
names = {}
for name in lfs.dir "." do names[#names + 1] = name end
table.sort(names)
print(table.concat(names, " ")) -- expect: . .. file hard pipe soft
local step, listing, _, closing = lfs.dir "."
print(step == listing.next, listing == closing, type(listing:next()))
-- expect: true	true	string
for _ in step, listing, nil, closing do break end
print(select(2, pcall(step, listing)):match "%(.*", listing:close())
-- expect: (closed directory)
print(select(2, pcall(step, file)):match "%(.*") -- expect: (directory metatable expected, got FILE*)
print(pcall(lfs.dir, "file")) -- expect: false	cannot open file: Not a directory

-- Locks and modes
print(lfs.lock(file, "w"), lfs.lock(file, "r", 1, 2), lfs.unlock(file))
-- expect: true	true	true
print(lfs.lock(io.open "file", "w")) -- expect: nil	Bad file descriptor
print(pcall(lfs.lock, file, "x")) -- expect: false	lock: invalid mode
print(lfs.setmode(file, "text")) -- expect: true	binary
file:close()
print(pcall(lfs.unlock, file)) -- expect: false	unlock: closed file
local lock = lfs.lock_dir "."
print(lfs.lock_dir ".") -- expect: nil	File exists
lock:free()
local second = lfs.lock_dir "."
lock:free()
print(lfs.symlinkattributes("lockfile.lfs", "mode")) -- expect: link
second = nil
collectgarbage()
print((lfs.symlinkattributes "lockfile.lfs")) -- expect: nil

-- Files, modules and commands all follow a move, also once the directory has a new name.
print(lfs.mkdir "old", lfs.mkdir "old") -- expect: true	nil	File exists	17
lfs.chdir "old"
os.rename("../old", "../new")
io.open("moved.lua", "w"):write("return 'found'"):close()
package.path = "./?.lua"
print(lfs.currentdir():sub(#root + 1), dofile "moved.lua", (require "moved"), io.popen("ls"):read())
-- expect: /new	found	found	moved.lua
print(lfs.rmdir "../new") -- expect: nil	Directory not empty	39
print(os.remove "moved.lua", lfs.rmdir "../new", lfs.currentdir())
-- expect: true	true	nil	get_dir getcwd() failed: No such file or directory	2
print((select(2, lfs.chdir "absent"):gsub("\n", "|"))) -- expect: Unable to change working directory to 'absent'|No such file or directory|

lfs.chdir(root)
for name in lfs.dir "." do os.remove(name) end
print(lfs.rmdir(root)) -- expect: true
