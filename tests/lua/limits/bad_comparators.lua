local function shuffled()
  local list = {}
  for index = 1, 60 do list[index] = index * 37 % 61 end
  return list
end

print(pcall(table.sort, shuffled(), function() return true end))
-- expect: false	invalid order function for sorting
print(pcall(table.sort, { 1, 1, 1, 1, 1 }, function(a, b) return a <= b end))
-- expect: false	invalid order function for sorting

-- Whatever a comparator answers, no item is lost.
local state, intact = 1, 0
for _ = 1, 20 do
  local list = shuffled()
  pcall(table.sort, list, function() state = state * 48271 % 2147483647; return state % 2 == 0 end)
  table.sort(list)
  for index = 1, 60 do intact = intact + (list[index] == index and 1 or 0) end
end
print(intact) -- expect: 1200

-- A comparator may empty or grow the list, and collect what it took out.
for _, last in ipairs({ 60, 2000 }) do
  local list, calls = shuffled(), 0
  for index, value in ipairs(list) do list[index] = { value } end
  pcall(table.sort, list, function(a, b)
    calls = calls + 1
    if calls == 20 then
      for index = 1, last do list[index] = index > 60 and { index } or nil end
      list.rehash = true
      collectgarbage()
    end
    return (a and a[1] or 0) < (b and b[1] or 0)
  end)
  for key, item in pairs(list) do assert(key == "rehash" or math.type(item[1]) == "integer") end
  print(calls >= 20)
end
-- expect: true
-- expect: true
