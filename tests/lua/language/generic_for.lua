local function upto(limit, last)
  if last < limit then return last + 1, last * last end
end
for index, square, missing in upto, 2, 0 do print(index, square, missing) end
-- expect: 1	0	nil
-- expect: 2	1	nil

-- Only nil ends the loop, and assigning to the variable does not steer it.
local results, position = { false, 0, "" }, 0
for value in function() position = position + 1; return results[position] end do print(type(value)) end
-- expect: boolean
-- expect: number
-- expect: string
for index in upto, 2, 0 do print(index); index = 10 end
-- expect: 1
-- expect: 2

local callable = setmetatable({}, { __call = function(_, ...) return upto(...) end })
for index in callable, 1, 0 do print("called", index) end -- expect: called	1
for first, second in function(...) return select("#", ...), ... end, "state" do print(first, second) break end
-- expect: 2	state

-- The fourth value is closed however the loop ends.
local function guarded(name)
  return upto, 2, 0, setmetatable({}, { __close = function(_, problem) print("closed", name, problem) end })
end
for _ in guarded("end") do end -- expect: closed	end	nil
for _ in guarded("break") do break end -- expect: closed	break	nil
for _ in guarded("goto") do goto out end
::out:: -- expect: closed	goto	nil
print((function() for index in guarded("return") do return tostring(index) end end)())
-- expect: closed	return	nil
-- expect: 1
print(pcall(function() for _ in guarded("error") do error("thrown", 0) end end))
-- expect: closed	error	thrown
-- expect: false	thrown

-- Built-in iterators can start in the middle, and be mixed up.
for index, value in next, { "a", "b", "c" }, 2 do print(index, value) end -- expect: 3	c
for index, value in ipairs({}), { "a", "b", "c" }, 2 do print(index, value) end -- expect: 3	c
for key, value, extra in pairs({ only = 1 }) do print(key, value, extra) end -- expect: only	1	nil
