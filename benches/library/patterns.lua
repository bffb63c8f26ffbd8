-- Searching and replacing. A size counts bytes.

local inputs = require "inputs"
local cases = {}

local function search(text, pattern, plain, rounds)
  local total = 0
  for _ = 1, rounds do total = total + (text:find(pattern, 1, plain) or 1) end
  return total
end

local function measure_matches(text, pattern, rounds)
  local total = 0
  for _ = 1, rounds do
    for match in text:gmatch(pattern) do total = total + #match end
  end
  return total
end

local function replace(text, pattern, replacement, rounds)
  local total = 0
  for _ = 1, rounds do
    local result, count = text:gsub(pattern, replacement)
    total = total + #result + count
  end
  return total
end

cases.find_plain = { small = 1600000, large = 220, run = function(size, rounds)
  return search(inputs.text(size) .. "needle", "needle", true, rounds)
end }

cases.find_pattern = { small = 170000, large = 6, run = function(size, rounds)
  return search(inputs.text(size) .. "3.14", "%d+%.%d+", false, rounds)
end }

cases.find_set = { small = 380000, large = 7, run = function(size, rounds)
  return search(inputs.text(size), '[\\"<>]', false, rounds)
end }

cases.find_tokens = { small = 75000, large = 1, run = function(size, rounds)
  local text, tokens = inputs.text(size), 0
  for _ = 1, rounds do
    local position = 1
    while position <= #text do
      local _, last = text:find("^[%a_][%w_]*", position)
      if not last then _, last = text:find("^%d+", position) end
      if not last then _, last = text:find("^%s+", position) end
      position, tokens = (last or position) + 1, tokens + 1
    end
  end
  return tokens
end }

cases.match_captures = { small = 510000, run = function(_, rounds)
  local lines, total = { "width = 640", "title=Harbor Street", "# a comment", "depth  = 24" }, 0
  for round = 1, rounds do
    local key, value = lines[round % 4 + 1]:match("^(%w+)%s*=%s*(.*)$")
    if key then total = total + #key + #value end
  end
  return total
end }

cases.match_trim = { small = 180000, large = 3, run = function(size, rounds)
  local text, total = "  " .. inputs.text(size) .. " \n", 0
  for _ = 1, rounds do total = total + #text:match("^%s*(.-)%s*$") end
  return total
end }

cases.gmatch_words = { small = 150000, large = 4, run = function(size, rounds)
  return measure_matches(inputs.text(size), "%a+", rounds)
end }

cases.gmatch_lines = { small = 350000, large = 16, run = function(size, rounds)
  return measure_matches(inputs.text(size), "[^\n]+", rounds)
end }

cases.gmatch_balanced = { small = 210000, large = 8, run = function(size, rounds)
  return measure_matches(("fn(a, (b + c)); "):rep(size // 16), "%f[%a]%a+%b()", rounds)
end }

cases.gsub_literal = { small = 450000, large = 9, run = function(size, rounds)
  return replace(inputs.text(size), "red", "green", rounds)
end }

cases.gsub_string = { small = 290000, large = 5, run = function(size, rounds)
  return replace(inputs.text(size), "%s+", " ", rounds)
end }

cases.gsub_captures = { small = 310000, large = 3, run = function(size, rounds)
  return replace(inputs.text(size), "(%w+) (%w+)", "%2 %1", rounds)
end }

cases.gsub_table = { small = 290000, large = 4, run = function(size, rounds)
  return replace(inputs.text(size), "%a+", { red = "green", the = "a", lemons = "limes" }, rounds)
end }

cases.gsub_function = { small = 95000, large = 1, run = function(size, rounds)
  local function escape(character) return ("%%%02X"):format(character:byte()) end
  return replace(inputs.text(size), "[^%w]", escape, rounds)
end }

return { sizes = { small = 16, large = 1 << 20 }, cases = cases }
