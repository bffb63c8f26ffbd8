-- Counts words: every store has a string as its computed key.
local words, seen = {}, {}
for index = 1, 200 do
  words[index] = "word" .. index
end
for _ = 1, 10000 do
  for index = 1, #words do
    local word = words[index]
    seen[word] = (seen[word] or 0) + 1
  end
end
assert(seen.word7 == 10000)
