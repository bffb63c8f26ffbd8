-- The lines that a hook hears as the source runs, and then those that are active.
local function lines(source)
  local chunk, heard, active = assert(load(source, "=traced")), {}, {}
  debug.sethook(function(_, line)
    if debug.getinfo(2, "f").func == chunk then heard[#heard + 1] = line end
  end, "l")
  chunk()
  debug.sethook()
  for line in pairs(debug.getinfo(chunk, "L").activelines) do active[#active + 1] = line end
  table.sort(active)
  print(table.concat(heard, " "), table.concat(active, " "))
end

-- Each pass of a loop counts, even on one line.
lines("for i = 1, 3 do local a = i end") -- expect: 1 1 1	1
lines("for _ in pairs{ 1, 2 } do local a = 1 end") -- expect: 1 1 1	1
lines("for _ in ipairs{ 1, 2 }\ndo\nlocal a = 1\nend\nreturn") -- expect: 1 2 3 1 3 1 4 5	1 2 3 4 5
lines("for _ in next,\n{} do\nlocal a = 1\nend") -- expect: 1 2 4	1 2 3 4
lines("local n = 0\nrepeat\nlocal c <const> = 1\nn = n + c\nuntil n == 2") -- expect: 1 4 5 4 5	1 4 5
lines("local n = 0 ::again:: local c <const> = 1 n = n + c if n < 3 then goto again end") -- expect: 1 1 1	1

-- A jump to a jump passes its line by.
lines("local n = 0\nwhile n < 2 do\nn = n + 1\nif n == 2 then\nn = 3\nend\nend") -- expect: 1 2 3 4 2 3 4 5 6 2 7	1 2 3 4 5 6 7
lines("local n = 0\nwhile true do\nif n == 0 then\nn = 1\nelse\nbreak\nend\nend\nreturn") -- expect: 1 3 4 3 9	1 3 4 6 7 9

-- Coming back from a call starts no line.
lines("local a = type(1) .. type(2)\nreturn type(\na\n)") -- expect: 1 2 4 2	1 2 4

-- What the reference has no instruction for has no line.
lines("local a\nlocal b, c\nlocal d = nil\na = 1\nlocal e") -- expect: 1 4 5	1 4 5
lines("local a\n::top::\nlocal b\nif not a then a = 1 goto top end") -- expect: 1 3 4 3 4	1 3 4
lines("for i = 1, 2 do\nif i == 2 then\nbreak\nend\nend\nreturn") -- expect: 1 2 1 2 6	1 2 6
lines("local a\na = type(\n1\n)\nreturn") -- expect: 1 2 4 2 4 5	1 2 4 5

-- An operand is tested on the line of the operator that follows it.
lines("local t = {}\nif t\nand t[1]\nand t[2] then end\nreturn") -- expect: 1 3 4 5	1 3 4 5
