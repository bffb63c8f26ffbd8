print(1 and 2, nil and 2, false and nil, 1 or 2, nil or false, false or nil)
-- expect: 2	nil	false	1	false	nil
print(not nil, not false, not 0, not "") -- expect: true	true	false	false

local log = ""
local function note(name, value) log = log .. name; return value end
print(note("a", false) and note("b", 1) or note("c", nil) or note("d", 4) or note("e", 5), log)
-- expect: 4	acd

-- Every shape of three operands, as a value and as a condition, against plain functions.
local operations = {
  ["and"] = function(a, b) if a then return b end return a end,
  ["or"] = function(a, b) if a then return a end return b end,
  ["=="] = rawequal,
}
local values, checked = { false, 1, nil }, 0
for first, inner in pairs(operations) do
  for second, outer in pairs(operations) do
    local code = ("(a %s b) %s not c"):format(first, second)
    local run = load(("local a, b, c = ... local taken = false if %s then taken = true end a = %s return a, taken")
      :format(code, code))
    for case = 0, 26 do
      local a, b, c = values[case % 3 + 1], values[case // 3 % 3 + 1], values[case // 9 + 1]
      local value, taken = run(a, b, c)
      assert(value == outer(inner(a, b), not c) and taken == not not value, code)
      checked = checked + 1
    end
  end
end
print(checked) -- expect: 243
