-- Values to strings and back. A size counts bytes.

local inputs = require "inputs"
local cases = {}

local function format_numbers(template, step, rounds)
  local total = 0
  for round = 1, rounds do total = total + #string.format(template, round * step) end
  return total
end

local function format_text(template, text, rounds)
  local total = 0
  for _ = 1, rounds do total = total + #string.format(template, text) end
  return total
end

local function show_numbers(step, rounds)
  local total = 0
  for round = 1, rounds do total = total + #tostring(round * step) end
  return total
end

local function parse(numerals, rounds)
  local total = 0
  for round = 1, rounds do total = total + tonumber(numerals[round % #numerals + 1]) end
  return total
end

cases.format_integer = { small = 420000, run = function(_, rounds)
  return format_numbers("%d items", 7, rounds)
end }

cases.format_hexadecimal = { small = 300000, run = function(_, rounds)
  return format_numbers("%08x", 2654435, rounds)
end }

cases.format_fixed = { small = 230000, run = function(_, rounds)
  return format_numbers("%5.2f", 0.37, rounds)
end }

cases.format_general = { small = 180000, run = function(_, rounds)
  return format_numbers("%g", 0.37, rounds)
end }

cases.format_round_trip = { small = 120000, run = function(_, rounds)
  return format_numbers("%.17g", 1 / 7, rounds)
end }

cases.format_string = { small = 620000, large = 1200, run = function(size, rounds)
  return format_text("<p>%s</p>", inputs.text(size), rounds)
end }

cases.format_quoted = { small = 860000, large = 25, run = function(size, rounds)
  return format_text("%q", inputs.text(size), rounds)
end }

cases.format_row = { small = 200000, run = function(_, rounds)
  local words, total = inputs.words(8), 0
  for round = 1, rounds do
    total = total + #("%-12s %5d %s: %c"):format(words[round % 8 + 1], round, round % 2 == 0, 65)
  end
  return total
end }

cases.tostring_integer = { small = 530000, run = function(_, rounds)
  return show_numbers(7, rounds)
end }

cases.tostring_float = { small = 130000, run = function(_, rounds)
  return show_numbers(1 / 7, rounds)
end }

cases.tostring_other = { small = 2200000, run = function(_, rounds)
  local values, total = { true, "text", false }, 0
  for round = 1, rounds do total = total + #tostring(values[round % 4]) end
  return total
end }

cases.tonumber_integer = { small = 2000000, run = function(_, rounds)
  return parse({ "7", "2048", "-15", "1700000000", "365" }, rounds)
end }

cases.tonumber_float = { small = 1100000, run = function(_, rounds)
  return parse({ "0.5", "3.14159", "-122.4194155", "1e-3", "19.99" }, rounds)
end }

cases.tonumber_with_base = { small = 1700000, run = function(_, rounds)
  local numerals, total = { "ff", "00e9", "1F319", "7" }, 0
  for round = 1, rounds do total = total + tonumber(numerals[round % 4 + 1], 16) end
  return total
end }

cases.pack = { small = 340000, large = 1200, run = function(size, rounds)
  local text, total = inputs.text(size), 0
  for round = 1, rounds do total = total + #string.pack("<I4i2ds4", round, -3, round / 8, text) end
  return total
end }

cases.unpack = { small = 320000, large = 6, run = function(size, rounds)
  local data, total = inputs.text(size), 0
  for _ = 1, rounds do
    local position = 1
    while position <= #data do
      local word, half, low, high
      word, half, low, high, position = string.unpack(">I4i2BB", data, position)
      total = total + word + half + low + high
    end
  end
  return total
end }

return { sizes = { small = 16, large = 1 << 20 }, cases = cases }
