-- Strings are built in different ways by their length. Each way must give the same string.
local text = ("a\0\255bcdefg"):rep(6)
local seen, count = {}, 0
for length = 0, 48 do
  local whole = text:sub(1, length)
  seen[whole] = length
  for middle = 0, length do
    local left, right = whole:sub(1, middle), whole:sub(middle + 1)
    for _, joined in ipairs {
      left .. right, left .. "" .. right, table.concat { left, right }, table.concat({ "", right }, left),
      ("%s%s"):format(left, right), string.char(whole:byte(1, -1)),
    } do
      assert(joined == whole and seen[joined] == length)
      count = count + 1
    end
    assert(left <= whole and (left < whole) == (middle < length) and not (whole < left))
  end
  assert(whole .. "\0" ~= whole and whole < whole .. "\0" and whole .. "\1" < whole .. "\200")
end
print(count) -- expect: 7350

local long, other = ("x"):rep(1025), ("yz"):rep(3000)
print(("%s"):format(long) == long) -- expect: true
print(("<%s%s|%d|%s>"):format(long, other, 7, long) == "<" .. long .. other .. "|7|" .. long .. ">") -- expect: true
local collecting = setmetatable({}, { __tostring = function() collectgarbage() return long .. "!" end })
print(("%s%s"):format(collecting, collecting) == (long .. "!"):rep(2)) -- expect: true

local packed = string.pack("<!4 s2 i4 z i4", long, 5, other, 6)
print(packed == "\1\4" .. long .. "\0\5\0\0\0" .. other .. "\0\0\0\0\6\0\0\0") -- expect: true

-- A long string keeps the hash that it gets as a pattern, and a table must agree with it.
local keys, found = {}, 0
for number = 1, 100 do keys[("%d+"):rep(20) .. number] = true end
for number = 1, 100 do
  local pattern = ("%d+"):rep(20) .. number
  if not text:find(pattern) and keys[pattern] then found = found + 1 end
end
print(found) -- expect: 100
