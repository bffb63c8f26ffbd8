local function sorted(list, order) table.sort(list, order); return table.concat(list, " ") end
print(sorted({ 3, 1.5, -2, 10 }), sorted({ "b", "B", "ab", "" , "a" }), sorted({ 1 }), #sorted({}))
-- expect: -2 1.5 3 10	 B a ab b	1	0
print(sorted({ 1, 3, 2 }, function(a, b) return a > b end), sorted({ 2, -1, 1 }, math.ult))
-- expect: 3 2 1	1 2 -1
print((pcall(table.sort, { 1, "2" })), pcall(table.sort, { {}, {} }))
-- expect: false	false	attempt to compare two table values
print(pcall(table.sort, { 1, 2 }, "order"))
-- expect: false	bad argument #2 to 'table.sort' (function expected, got string)
print(pcall(table.sort, { 1, 2 }, function() error("from the comparator", 0) end))
-- expect: false	from the comparator

local Box = { __lt = function(a, b) return a.value < b.value end }
local patterns = {
  function(index) return index end,
  function(index) return -index end,
  function() return 0 end,
  function(index) return index % 3 end,
  function(index) return index * 7919 % 101 end,
}
local checked = 0
for _, pattern in ipairs(patterns) do
  for _, size in ipairs({ 2, 3, 9, 33, 150 }) do
    local boxes, seen = {}, {}
    for index = 1, size do boxes[index] = setmetatable({ value = pattern(index) }, Box) end
    table.sort(boxes)
    for index = 1, size do
      assert(not seen[boxes[index]] and (index == 1 or boxes[index - 1].value <= boxes[index].value))
      seen[boxes[index]], checked = true, checked + 1
    end
  end
end
print(checked) -- expect: 985

-- Equal items end up in the reference's order, in a long list too.
local records = {}
for index = 1, 300 do records[index] = { key = index % 3, index = index } end
table.sort(records, function(a, b) return a.key < b.key end)
for index = 1, 8 do records[index] = records[index].index end
print(table.concat(records, " ", 1, 8)) -- expect: 300 153 156 159 147 141 144 138
