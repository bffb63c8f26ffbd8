-- The string metatable makes numerals work as numbers.
print("7" + 2, 7 - "2", "7" * "2", "7" / "2", "7" // "2", "7" % "2", "7" ^ "2", -"7")
-- expect: 9	5	14	3.5	3	1	49.0	-7
print("0x10" + 0, " 1e1 " + 0, "9223372036854775807" + 1)
-- expect: 16	10.0	-9223372036854775808

local function failure(action)
  return (select(2, pcall(action)):gsub("^.-:%d+: ", ""))
end
print(failure(function() return "seven" + 2 end))
-- expect: attempt to add a 'string' with a 'number'
print(failure(function() return {} * "2" end)) -- expect: attempt to mul a 'table' with a 'string'
print(failure(function() return -"seven" end)) -- expect: attempt to unm a 'string' with a 'string'
print(failure(function() return "7\0" + 2 end))
-- expect: attempt to add a 'string' with a 'number'
print(failure(function() return "7" // 0 end)) -- expect: attempt to divide by zero
print(failure(function() return "7" % 0 end)) -- expect: attempt to perform 'n%0'

-- The other operand's metamethod gets its turn.
local other = setmetatable({}, { __sub = function(left) return "took " .. left end })
print("seven" - other, "7" - other) -- expect: took seven	took 7
print(getmetatable("").__index == string) -- expect: true
