local function count(...) return select("#", ...) end
local function same(...) return ... end
print(count(), count(nil), count(nil, nil), count(same()), count((same()))) -- expect: 0	1	2	0	1
print(same(1, 2), same(3, 4)) -- expect: 1	3	4
print((same(1, 2))) -- expect: 1
print(#{ same(1, 2), same(3, 4) }, #{ same(1, 2), key = 1 }, #{ (same(1, 2)) }) -- expect: 3	1	1

local function split(first, second, ...)
  local third, fourth = ...
  return first, second, third, fourth, count(...)
end
print(split(1)) -- expect: 1	nil	nil	nil	0
print(split(1, 2, 3)) -- expect: 1	2	3	nil	1
print(split(1, 2, 3, 4, 5)) -- expect: 1	2	3	4	3

local function uses(first, ...)
  local function capture() return first end
  first = ... + 1
  return capture(), ..., ...
end
print(uses(0, 1, 2)) -- expect: 2	1	1	2

local function grow(levels, ...)
  if levels == 0 then return count(...), (select(-1, ...)) end
  return same(grow(levels - 1, levels, ...))
end
print(grow(300)) -- expect: 300	300
print(count(same(table.unpack({}, 1, 20000)))) -- expect: 20000
print(count(...)) -- expect: 0
