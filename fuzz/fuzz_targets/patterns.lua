local pattern, subject, replacement, start = ...
subject, start = subject or pattern, tonumber(start) or 1

local is_found, first, last, capture = pcall(string.find, subject, pattern, start)
local is_matched, match = pcall(string.match, subject, pattern, start)
if is_found and is_matched then
  assert(match == (first and (capture or subject:sub(first, last))), "find and match differ")
end

local is_replaced, same, count = pcall(string.gsub, subject, pattern, "%0")
assert(not is_replaced or same == subject, "%0 changes the subject")
local is_counted, matches = pcall(function()
  local matches = 0
  for _ in subject:gmatch(pattern) do matches = matches + 1 end
  return matches
end)
if is_replaced and is_counted and pattern:sub(1, 1) ~= "^" then
  assert(matches == count, "gmatch and gsub differ")
end

local escaped = pattern:gsub("%W", "%%%0")
assert(subject:find(escaped) == subject:find(pattern, 1, true), "a plain search differs")

pcall(string.gsub, subject, pattern, replacement or "%1")
pcall(string.gsub, subject, pattern, { a = 1, b = false, c = {} })
pcall(string.gsub, subject, pattern, function(text) return pattern:match(text) end)
