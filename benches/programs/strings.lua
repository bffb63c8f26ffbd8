-- The string library and hash tables: makes up a text, then counts, sorts and rewrites its words.
local syllables = { "ka", "lo", "mi", "ne", "su", "ra", "to", "vi", "an", "el", "or" }
local state = 1

local function pick(count)
  state = state * 48271 % 2147483647
  return state % count + 1
end

local words = {}
for index = 1, 400000 do
  local word = ""
  for _ = 1, pick(4) do word = word .. syllables[pick(#syllables)] end
  words[index] = word
end
local text = table.concat(words, " ")

local counts, distinct = {}, {}
for word in text:gmatch("%a+") do
  if not counts[word] then table.insert(distinct, word) end
  counts[word] = (counts[word] or 0) + 1
end
table.sort(distinct, function(left, right)
  if counts[left] ~= counts[right] then return counts[left] > counts[right] end
  return left < right
end)

local titled = text:gsub("(%a)(%a*)", function(first, rest) return first:upper() .. rest end)
print(#distinct, distinct[1], counts[distinct[1]], titled:sub(-30))
