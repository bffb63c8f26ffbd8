-- The last key arrives as the entries are full, and the keys below it move to the list.
local t = {}
for key = 43, 63 do t[key] = key end
t[127] = 127
for index = 1, 10 do t["s" .. index] = index end
t[64] = 64
print(t[#t + 1]) -- expect: nil
t[64] = nil
print(t[64]) -- expect: nil
