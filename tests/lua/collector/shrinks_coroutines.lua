-- skip under stress: it recurses deeply
local function descend(depth)
  if depth == 0 then return 0 end
  return 1 + descend(depth - 1)
end
local worker = coroutine.wrap(function()
  descend(150000)
  coroutine.yield()
end)
local finished = coroutine.create(descend)
worker()
coroutine.resume(finished, 150000)
for _ = 1, 4 do collectgarbage() end
print(collectgarbage("count") < 3000) -- expect: true
