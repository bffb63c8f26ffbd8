-- skip under stress: it builds structures of 500,000 objects
local function length_after_collection(count, wrap, unwrap)
  local head
  for _ = 1, count do head = wrap(head) end
  collectgarbage()
  local length = 0
  while head do head, length = unwrap(head), length + 1 end
  return length
end
local function call(link) return link() end

print(length_after_collection(500000, function(rest) return { rest } end, function(link) return link[1] end))
-- expect: 500000
print(length_after_collection(500000, function(rest) return function() return rest end end, call))
-- expect: 500000
print(length_after_collection(200000, function(rest) return setmetatable({}, rest) end, getmetatable))
-- expect: 200000
print(length_after_collection(20000, function(rest)
  local link = coroutine.wrap(function(held) coroutine.yield() return held end)
  link(rest)
  return link
end, call)) -- expect: 20000

local finalized = 0
local counting = { __gc = function() finalized = finalized + 1 end }
length_after_collection(100000, function(rest) return setmetatable({ rest }, counting) end, function() end)
collectgarbage()
print(finalized) -- expect: 100000

local links = setmetatable({}, { __mode = "k" })
print(length_after_collection(20000, function(rest)
  local key = {}
  links[key] = rest
  return key
end, function(key) return links[key] end)) -- expect: 20000
