-- skip under stress: it has 70,000 constants
-- Every kind of instruction that takes a constant works with one far down the list.
local names = {}
for index = 1, 70000 do names[index] = ("'name%d'"):format(index) end
local prefix = "local names = { " .. table.concat(names, ", ") .. " } "
print(load(prefix .. [[
  local object = { field = 1.25 }
  function object:method() return self.field end
  object.other, far_global = "text", 123456789012
  return names[70000], object:method() + 0.5, far_global % 1000000007, object.other == "text", object.field < 7.75
]])()) -- expect: name70000	1.75	456788151	true	true
print(pcall(load(prefix .. "far_missing.x = 1", "=code")))
-- expect: false	code:1: attempt to index a nil value (global 'far_missing')
print(load("local t = {} " .. ("t[#t + 1] = function() return #t end "):rep(5000) .. "return t[5000]()")())
-- expect: 5000
