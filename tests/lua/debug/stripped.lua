local shared = 0
local stripped = load(string.dump(function(parameter)
  for _ = 1, 1 do
    shared = parameter
    return debug.getinfo(1, "l").currentline, debug.getlocal(1, 1), (debug.getlocal(1, 2))
  end
end, true))
print(debug.setupvalue(stripped, 2, _G), debug.getlocal(stripped, 1)) -- expect: (no name)	nil
print(stripped(1)) -- expect: -1	(temporary)	(temporary)
print(next(debug.getinfo(stripped, "L").activelines)) -- expect: nil

-- A line hook hears only of its start.
local heard = {}
debug.sethook(function(_, line) heard[#heard + 1] = tostring(line) end, "l"); stripped(); debug.sethook()
print(table.concat(heard, " ")) -- expect: nil
