-- skip under stress: it compiles tens of thousands of chunks
-- An operator gives the same answer whether its operands are variables or constants, and whether
-- its result is a value or a branch. One function with variables sees every mix of types in turn.
-- (Lua 5.4.8 fails one case: it subtracts a constant 0 by adding it, so `-0.0 - 0` loses its sign.)
local literals = {
  "0", "1", "-1", "2", "3", "-7", "64", "127", "-128", "32768", "-32769", "2147483648",
  "0x7fffffffffffffff", "0x8000000000000000", "0.0", "-0.0", "2.0", "0.5", "-2.5", "2^53", "2^63",
  "1/0", "0/0", "'3'", "'x'", "nil", "true", "object",
}
local binary = { "+", "-", "*", "/", "//", "%", "^", "&", "|", "~", "<<", ">>", "..", "and", "or" }
local comparisons = { "==", "~=", "<", "<=", ">", ">=" }

local function show(value)
  if value ~= value then return "nan" end
  if type(value) == "table" then return "object" end
  return ("%q"):format(value)
end

local handlers = {}
for event in ("add sub mul div idiv mod pow band bor bxor shl shr concat unm bnot len"):gmatch("%a+") do
  handlers["__" .. event] = function(left, right) return event .. show(left) .. "," .. show(right) end
end
function handlers.__lt(left) return type(left) == "table" end
function handlers.__le(_, right) return math.type(right) == "float" end
object = setmetatable({}, handlers)

local function compile(body) return assert(load("local a, b = ... " .. body)) end

local function outcome(operation, ...)
  local ok, result = pcall(operation, ...)
  return ok and show(result) or "error"
end

local values = {}
for index, literal in ipairs(literals) do values[index] = compile("return " .. literal)() end

-- Prints how many mixes fail, and a digest of the results of the others.
local function check(operator, template)
  local general = compile("return a " .. operator .. " b")
  local errors, digest = 0, 0
  for i, left in ipairs(literals) do
    for j, right in ipairs(literals) do
      local expected = outcome(general, values[i], values[j])
      for _, operands in ipairs({ { "a", right }, { left, "b" }, { left, right } }) do
        local code = template:format(("(%s) %s (%s)"):format(operands[1], operator, operands[2]))
        local actual = outcome(compile(code), values[i], values[j])
        assert(actual == expected, code .. " differs for " .. left .. " and " .. right)
      end
      if expected == "error" then errors = errors + 1 end
      -- The last bit of a power and the sign of a NaN's text depend on the platform.
      if operator ~= "^" and not expected:find("nan.") then
        for index = 1, #expected do digest = (digest * 31 + expected:byte(index)) % 1000003 end
      end
    end
  end
  print(operator, errors, digest)
end

for _, operator in ipairs(binary) do check(operator, "return %s") end
-- expect: +	153	710401
-- expect: -	153	152259
-- expect: *	153	367591
-- expect: /	153	604648
-- expect: //	168	668934
-- expect: %	168	684839
-- expect: ^	153	0
-- expect: &	405	270020
-- expect: |	405	33954
-- expect: ~	405	886632
-- expect: <<	405	807441
-- expect: >>	405	623950
-- expect: ..	104	1115
-- expect: and	0	453074
-- expect: or	0	61007
for _, operator in ipairs(comparisons) do
  check(operator, "return %s")
  check(operator, "if not (%s) then return false end return true")
end
-- expect: ==	0	872861
-- expect: ==	0	872861
-- expect: ~=	0	834744
-- expect: ~=	0	834744
-- expect: <	196	793491
-- expect: <	196	793491
-- expect: <=	196	603970
-- expect: <=	196	603970
-- expect: >	196	637308
-- expect: >	196	637308
-- expect: >=	196	272708
-- expect: >=	196	272708
for _, operator in ipairs({ "-", "~", "#", "not" }) do
  local general, errors = compile("return " .. operator .. " a"), 0
  for index, literal in ipairs(literals) do
    local expected = outcome(general, values[index])
    assert(outcome(compile(("return %s (%s)"):format(operator, literal))) == expected, literal)
    if expected == "error" then errors = errors + 1 end
  end
  print(operator, errors)
end
-- expect: -	3
-- expect: ~	9
-- expect: #	25
-- expect: not	0
