-- `debug` reads and writes the hidden state of loops and constructors.

local function problem(...)
  return (select(2, pcall(...)):gsub("^.-: ", ""))
end

-- A numeric loop has its index, last value and step, and goes on from whatever they then are.
local function passes(number, value)
  local seen = {}
  for i = 1, 6 do
    seen[#seen + 1] = i
    if i == 2 then
      assert(debug.setlocal(1, 3 + number, value) == "(for state)")
      assert(select(2, debug.getlocal(1, 3 + number)) == value)
    end
  end
  return table.concat(seen, " ")
end
print(passes(1, 4), passes(1, 9), passes(1, 3.5)) -- expect: 1 2 5 6	1 2	1 2 4.5 5.5
print(passes(2, 3), passes(2, 0), passes(2, 4.5)) -- expect: 1 2 3	1 2	1 2 3 4
print(passes(3, 3), passes(3, -1), passes(3, 1.5)) -- expect: 1 2 5	1 2	1 2 3.5 5.0
print(problem(passes, 2, {})) -- expect: bad 'for' limit (number expected, got table)
print(problem(passes, 3, 0)) -- expect: 'for' step is zero
print(passes(3, 1)) -- expect: 1 2 3 4 5 6

-- A loop over `next` has the four values that the manual gives it.
local subject = { 10, 20, a = 30, b = 40, c = 50 }
local function state()
  local values = {}
  for number = 1, 4 do values[number] = select(2, debug.getlocal(2, number)) end
  return table.unpack(values, 1, 4)
end
;(function()
  for key in pairs(subject) do
    local iterator, table, control, closing = state()
    assert(iterator == next and table == subject and control == key and closing == nil)
  end
  for key, _, _ in pairs(subject) do assert(select(3, state()) == key) end
end)()

local function keys(number, value)
  local seen = {}
  for key in pairs(subject) do
    seen[#seen + 1] = key
    if #seen == 2 then debug.setlocal(1, 3 + number, value) end
  end
  return table.concat(seen, " ")
end
print(keys(1, function(_, key) return key == 2 and "other" or nil end)) -- expect: 1 2 other
print(keys(2, { 1, 2, 3 }), keys(3, "b"), keys(3, nil)) -- expect: 1 2 3	1 2 c	1 2 1 2 a b c
print(keys(4, 0), keys(4, {})) -- expect: 1 2 a b c	1 2 a b c
print(problem(keys, 3, "absent")) -- expect: invalid key to 'next'

-- It goes on from the right place when the last key has been cleared and collected.
for _, mode in ipairs({ "", "k" }) do
  local kept, count = {}, 0
  local set = setmetatable({ true }, { __mode = mode })
  for index = 1, 4 do
    kept[index] = {}
    set[kept[index]] = index
  end
  ;(function()
    for key, index in pairs(set) do
      count = count + 1
      if index == 1 then
        set[key], kept[index], key = nil
        collectgarbage()
        debug.setlocal(1, 4, nil)
      end
    end
  end)()
  print(count)
end
-- expect: 5
-- expect: 5

-- A call hook that is set within such a loop hears of the calls that are left.
local calls = 0
for key in pairs(subject) do
  if key == "a" then
    debug.sethook(function()
      if debug.getinfo(2, "f").func == next then calls = calls + 1 end
    end, "c")
  end
end
debug.sethook()
print(calls) -- expect: 3

-- A constructor stores to its table as that then is, and no key comes twice.
local function construct(meddle)
  local made, seen = (function() return { first = 1, 10, second = meddle(), 20 } end)(), {}
  for key, value in pairs(made) do seen[#seen + 1] = key .. "=" .. value end
  return table.concat(seen, " ")
end
print(construct(function()
  select(2, debug.getlocal(2, 1)).second = "early"
  return 2
end)) -- expect: 1=10 2=20 first=1 second=2
print(construct(function()
  debug.setlocal(2, 1, { 1, 2, 3, second = "early" })
  return 2
end)) -- expect: 1=10 2=20 3=3 second=2
print(problem(construct, function() debug.setlocal(2, 1, 0) end)) -- expect: attempt to index a number value
