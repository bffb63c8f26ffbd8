-- Building, comparing and slicing strings, and `utf8`. A size counts bytes.

local inputs = require "inputs"
local cases = {}

local function transform(operation, size, rounds)
  local text, result = inputs.text(size), ""
  for _ = 1, rounds do result = operation(text) end
  return result:sub(-16)
end

cases.concatenate = { small = 720000, large = 2500, run = function(size, rounds)
  local text, total = inputs.text(size), 0
  local tags = { "b", "em", "code" }
  for round = 1, rounds do
    local tag = tags[round % 3 + 1]
    total = total + #("<" .. tag .. ">" .. text .. "</" .. tag .. ">")
  end
  return total
end }

cases.accumulate = { small = 150000, large = 3, run = function(size, rounds)
  local piece, total = inputs.text(math.max(1, size // 256)), 0
  for _ = 1, rounds do
    local result = ""
    while #result < size do result = result .. piece end
    total = total + #result
  end
  return total
end }

cases.concatenate_numbers = { small = 340000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + #(round % 640 .. "," .. round // 640) end
  return total
end }

cases.intern_new = { small = 470000, run = function(_, rounds)
  local words, total = inputs.words(2000), 0
  for round = 1, rounds do
    total = total + #(words[round % 2000 + 1] .. words[round // 2000 % 2000 + 1])
  end
  return total
end }

cases.intern_existing = { small = 1300000, run = function(_, rounds)
  local words, known, total = inputs.words(100), {}, 0
  for index, word in ipairs(words) do known["on_" .. word] = index end
  for round = 1, rounds do total = total + known["on_" .. words[round % 100 + 1]] end
  return total
end }

cases.long_keys = { small = 450000, large = 45, run = function(size, rounds)
  local prefix, suffixes, counts = inputs.text(size + 48), inputs.words(8), {}
  for round = 1, rounds do
    local key = prefix .. suffixes[round % 8 + 1]
    counts[key] = (counts[key] or 0) + 1
  end
  return counts[prefix .. suffixes[2]]
end }

cases.equal = { small = 4400000, large = 3100, run = function(size, rounds)
  local text, total = inputs.text(size - 1), 0
  local wanted, candidates = text .. "a", { text .. "a", text .. "b" }
  for round = 1, rounds do
    if candidates[round % 2 + 1] == wanted then total = total + 1 end
  end
  return total
end }

cases.order = { small = 3400000, large = 2400, run = function(size, rounds)
  local text, total = inputs.text(size - 1), 0
  local pivot, candidates = text .. "m", { text .. "a", text .. "z" }
  for round = 1, rounds do
    if candidates[round % 2 + 1] < pivot then total = total + 1 end
  end
  return total
end }

cases.byte = { small = 110000, large = 3, run = function(size, rounds)
  local text, total = inputs.text(size), 0
  for _ = 1, rounds do
    for index = 1, #text do total = total + text:byte(index) end
  end
  return total
end }

cases.byte_range = { small = 400000, large = 6, run = function(size, rounds)
  local text, total = inputs.text(size), 0
  for _ = 1, rounds do
    for index = 1, #text, 4 do
      local first, second, third, fourth = string.byte(text, index, index + 3)
      total = total + first + second + third + fourth
    end
  end
  return total
end }

cases.char = { small = 330000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do
    total = total + #string.char(round % 256) + #string.char(round % 64, round // 64 % 64, 61)
  end
  return total
end }

cases.char_range = { small = 520000, large = 3100, run = function(size, rounds)
  local codes, total = { inputs.text(math.min(size, 4096)):byte(1, -1) }, 0
  for _ = 1, rounds do total = total + #string.char(table.unpack(codes)) end
  return total
end }

cases.sub_character = { small = 58000, large = 1, run = function(size, rounds)
  local text, spaces = inputs.text(size), 0
  for _ = 1, rounds do
    for index = 1, #text do
      if text:sub(index, index) == " " then spaces = spaces + 1 end
    end
  end
  return spaces
end }

cases.sub_rest = { small = 1500000, large = 2600, run = function(size, rounds)
  local text, total = inputs.text(size), 0
  for round = 1, rounds do total = total + #text:sub(round % 8 + 2) end
  return total
end }

cases.rep = { small = 500000, large = 16, run = function(size, rounds)
  local total = 0
  for _ = 1, rounds do total = total + #(" "):rep(size) + #("ab"):rep(size // 4, ", ") end
  return total
end }

cases.lower = { small = 1600000, large = 110, run = function(size, rounds)
  return transform(string.lower, size, rounds)
end }

cases.upper = { small = 1400000, large = 99, run = function(size, rounds)
  return transform(string.upper, size, rounds)
end }

cases.reverse = { small = 1600000, large = 110, run = function(size, rounds)
  return transform(string.reverse, size, rounds)
end }

cases.len = { small = 2200000, run = function(_, rounds)
  local words, total = inputs.words(8), 0
  for round = 1, rounds do total = total + words[round % 8 + 1]:len() end
  return total
end }

cases.utf8_char = { small = 590000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + #utf8.char(round % 0x3000) end
  return total
end }

cases.utf8_codes = { small = 240000, large = 9, run = function(size, rounds)
  local text, total = inputs.unicode(size), 0
  for _ = 1, rounds do
    for _, code in utf8.codes(text) do total = total + code end
  end
  return total
end }

cases.utf8_len = { small = 1200000, large = 67, run = function(size, rounds)
  local text, total = inputs.unicode(size), 0
  for _ = 1, rounds do total = total + utf8.len(text) end
  return total
end }

cases.utf8_offset_codepoint = { small = 140000, large = 2, run = function(size, rounds)
  local text, total = inputs.unicode(size), 0
  for _ = 1, rounds do
    local position = 1
    while position <= #text do
      total = total + utf8.codepoint(text, position)
      position = utf8.offset(text, 2, position)
    end
  end
  return total
end }

return { sizes = { small = 16, large = 1 << 20 }, cases = cases }
