-- Inputs for the cases. They are cheap to make, since making them is timed too.

local inputs = {}

local PROSE = "The 12 red boats left Harbor Street at 7, and nobody asked where they were going. "
  .. "By noon the wind had turned; 340 crates of lemons, salt and rope stood on the quay.\n"
  .. "Mara counted them twice, wrote 58 in the margin, and went to look for the clerk.\n"

-- `size` bytes of English.
function inputs.text(size)
  return PROSE:rep(size // #PROSE + 1):sub(1, size)
end

-- About `size` bytes of characters of every width.
function inputs.unicode(size)
  return ("año € 語🌙"):rep(size // 16)
end

-- The integers from 1 to `count`.
function inputs.sequence(count)
  local list = {}
  for index = 1, count do list[index] = index end
  return list
end

-- `count` integers in no order.
function inputs.scattered(count)
  local list, state = {}, 42
  for index = 1, count do
    state = state * 48271 % 2147483647
    list[index] = state
  end
  return list
end

-- `count` different short strings, in no order.
function inputs.words(count)
  local stems, list = {}, {}
  for index = 0, math.min(count, 675) do
    local code = index * 263 % 676
    stems[index] = string.char(97 + code // 26, 97 + code % 26)
  end
  for index = 1, count do
    list[index] = stems[index % 676] .. "_" .. stems[index // 676]
  end
  return list
end

-- Maps each item of `list` to its position.
function inputs.positions(list)
  local map = {}
  for index = 1, #list do map[list[index]] = index end
  return map
end

return inputs
