-- `next` from the start must see a key that was cleared, skipped, and then set again.
local set = {}
for index = 1, 40 do set["key" .. index] = index end
for index = 1, 40 do set["key" .. index] = nil end
print(next(set)) -- expect: nil
set.key7 = "by name"
print(next(set)) -- expect: key7	by name
set.key7 = nil
print(next(set)) -- expect: nil
set["key" .. 3] = "computed"
print(next(set)) -- expect: key3	computed

-- Keys that pass from the entries to the list and away again leave the others whole.
for index = 1, 40 do set["key" .. index] = index end
for _ = 1, 100 do
  set[2], set[1] = true, true
  set[1], set[2] = nil, nil
end
local sum = 0
for index = 1, 40 do sum = sum + set["key" .. index] end
print(sum, #set) -- expect: 820	0

local backwards = {}
for index = 1000, 1, -1 do backwards[index] = index end
print(#backwards, backwards[1], backwards[1000]) -- expect: 1000	1	1000
