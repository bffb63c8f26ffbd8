local function filled()
  local t = {}
  for index = 1, 40 do t[index], t["key" .. index], t[{}] = index, index, index end
  return t
end

-- Fields may be cleared or changed on the way, with collections between.
local t, visits = filled(), 0
for key in pairs(t) do
  t[key], visits = nil, visits + 1
  collectgarbage()
end
print(visits, next(t)) -- expect: 120	nil

t, visits = filled(), 0
for key, value in pairs(t) do t[key] = value * 2 end
for _, value in next, t do visits = visits + value end
print(visits) -- expect: 4920

t, visits = filled(), 0
for _ in pairs(t) do
  visits = visits + 1
  for key in pairs(t) do t[key] = nil end
end
print(visits) -- expect: 1

t, visits = filled(), 0
while next(t) do t[next(t)], visits = nil, visits + 1 end
print(visits) -- expect: 120

-- A list is visited in order, even as it shrinks from the end.
t = { "a", "b", "c", "d" }
for index, value in pairs(t) do print(index, value, table.remove(t)) end
-- expect: 1	a	d
-- expect: 2	b	c

-- Adding keys on the way has no defined order, but it is safe and loses nothing.
t, visits = filled(), 0
pcall(function()
  for _ in pairs(t) do
    visits = visits + 1
    if visits == 5 then for index = 41, 300 do t[index], t[-index] = index, index end end
  end
end)
visits = 0
for _ in pairs(t) do visits = visits + 1 end
print(visits) -- expect: 640
