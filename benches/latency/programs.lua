-- Writes the files of one scene of cases.txt into the working folder: programs.lua SCENE SIZE
local scene, size = arg[1], math.tointeger(arg[2])

local function write(path, text)
  local file <close> = assert(io.open(path, "w"))
  file:write((text:gsub("%$N", size)))
end

-- The text once for each $I up to the size.
local function each(text)
  local parts = {}
  for i = 1, size do parts[i] = text:gsub("%$I", i) end
  return table.concat(parts)
end

local function write_modules(folder)
  os.execute("mkdir -p " .. folder)
  for i = 1, size do
    write(("%s/m%d.lua"):format(folder, i), "local M = {}\nfunction M.get()\n  return 1\nend\nreturn M\n")
  end
end

-- Each gives the text of main.lua. Under a debugger, `require("moonstep").breakpoint()` stops.
local scenes = {}

-- Functions of 100 lines. The last statement of each is on a line whose number ends in 00.
function scenes.source()
  local body = ("  n = n + 1\n"):rep(97)
  return "local F = {}\n" .. each("function F.f$I(n)\n" .. body .. "  if n < 0 then error(n) end\nend\n") .. [[
for i = 1, $N do F["f" .. i](0) end
require("moonstep").breakpoint()
while F.is_looping do
  F.f$N(0)
end]]
end

-- One function with all the lines.
function scenes.flat()
  return "local n = 0\n" .. ("n = n + 1\n"):rep(size * 100) .. "error('done')"
end

function scenes.modules()
  write_modules("lib")
  return [[
local last
for i = 1, $N do last = require("lib.m" .. i) end
require("moonstep").breakpoint()
while true do
  last.get()
end]]
end

function scenes.skipped()
  write_modules("vendor")
  return [[
package.path = "vendor/?.lua"
for i = 1, $N do require("m" .. i).get() end
error("done")]]
end

function scenes.mapped()
  local mappings = "AAAA" .. (";AACA"):rep(size * 100)
  write("made.ts", ("n += 1;\n"):rep(size * 100 + 1))
  write("made.lua", "local n = 0\n" .. ("n = n + 1\n"):rep(size * 100))
  write("made.lua.map", '{"version":3,"sources":["made.ts"],"names":[],"mappings":"' .. mappings .. '"}')
  return "dofile('made.lua')\nerror('done')"
end

function scenes.tables()
  return [[
local list, map = {}, {}
for i = 1, $N do list[i], map["k" .. i] = -i, -i end
map.needle = 0
local function look(own)
  while list and map do
    require("moonstep").breakpoint()
    own[1] = -1
  end
end
look(list)]]
end

function scenes.string()
  return [[
local text = ("abcd"):rep($N // 4)
while true do
  require("moonstep").breakpoint()
  local copy = text
end]]
end

function scenes.globals()
  return [[
for i = 1, $N do _G["g" .. i] = -i end
needle = 0
while true do
  require("moonstep").breakpoint()
  needle = needle + 1
end]]
end

function scenes.stack()
  return [[
local function dive(depth)
  if depth <= $N then return (dive(depth + 1)) end
  require("moonstep").breakpoint()
  for i = 1, 100 do
    depth = depth + 1
  end
  error("done")
end
dive(1)]]
end

function scenes.coroutines()
  return [[
local all = {}
local function work() while true do coroutine.yield() end end
for i = 1, $N do all[i] = coroutine.create(work) coroutine.resume(all[i]) end
require("moonstep").breakpoint()
while true do
  coroutine.resume(all[1])
end]]
end

-- Each lap of the outer loop stops once.
function scenes.loop()
  return [[
local tally = {count = 0}
local function work()
  for i = 1, $N do
    tally.count = i
  end
  return tally
end
while true do
  work()
  require("moonstep").breakpoint()
end]]
end
scenes.probes = scenes.loop

function scenes.errors()
  return [[
for i = 1, $N do pcall(error, "caught") end
require("moonstep").breakpoint()
pcall(function() error("caught") end)
error("done")]]
end

function scenes.history()
  return [[
local tally = {early = 1}
local function work()
  for i = 1, $N do
    tally.count = i
  end
  error("done")
end
work()]]
end
scenes.journal = scenes.history

function scenes.limits()
  return "local t = {}\nfor i = 1, $N do t[i % 100] = {i} end\nprint('done')\nrequire('moonstep').breakpoint()"
end

function scenes.output()
  return "for i = 1, $N do print('line', i) end\nrequire('moonstep').breakpoint()"
end

function scenes.spin()
  return "local t = {} for i = 1, $N do t[i] = {} end\nrequire('moonstep').breakpoint()\nwhile true do end"
end

function scenes.flood()
  return "local line = ('x'):rep($N) while true do print(line) end"
end

function scenes.sweep()
  local file <close> = assert(io.open(arg[0]:match("^(.*/)") .. "../../examples/stockroom.lua"))
  return file:read("a")
end

write("main.lua", scenes[scene]())
