local odd = {}
for number = 1, 5 do
  if number % 2 == 0 then goto continue end
  local text = tostring(number)
  odd[#odd + 1] = text
  ::continue::
end
print(table.concat(odd)) -- expect: 135

for x = 1, 3 do
  for y = 1, 3 do
    if x * y == 4 then print(x, y) goto found end
  end
end
::found:: -- expect: 2	2

-- Jumping back over a declaration makes a new variable, even if the capture comes after the jump.
local getters = {}
do
  ::again::
  local value = #getters
  ::test::
  if #getters > value then
    if value < 2 then goto again end
  else
    getters[#getters + 1] = function() return value end
    goto test
  end
end
print(getters[1](), getters[2](), getters[3]()) -- expect: 0	1	2

local function problem(code) return select(2, load(code, "=code")) end
print(problem("goto nowhere")) -- expect: code:1: no visible label 'nowhere' for <goto> at line 1
print(problem("goto inner do ::inner:: end"))
-- expect: code:1: no visible label 'inner' for <goto> at line 1
print(problem("::outer:: local function f() goto outer end"))
-- expect: code:1: no visible label 'outer' for <goto> at line 1
print(problem("goto later local x ::later:: print(x)"))
-- expect: code:1: <goto later> at line 1 jumps into the scope of local 'x'
print(problem("repeat goto test local x ::test:: until x"))
-- expect: code:1: <goto test> at line 1 jumps into the scope of local 'x'
print(problem("::twice:: do ::twice:: end")) -- expect: code:1: label 'twice' already defined on line 1
print(problem("if x then break end")) -- expect: code:1: break outside loop at line 1
