-- skip under stress: each collection would scan a full stack
-- Each limit, at its last good size and at the next.
local function edge(limit, attempt)
  assert(pcall(attempt, limit))
  local ok, message = pcall(attempt, limit + 1)
  print(ok, (tostring(message):gsub("[^: ]+:%d+: ", ""):gsub(" near .*", "")))
end

local function chain(metamethod, length, last)
  for _ = 1, length do last = setmetatable({}, { [metamethod] = last }) end
  return last
end
edge(1999, function(length) return chain("__index", length, {}).key end)
-- expect: false	'__index' chain too long; possible loop
edge(1999, function(length) chain("__newindex", length, {}).key = 1 end)
-- expect: false	'__newindex' chain too long; possible loop

edge(32, function(count) (""):match(("()"):rep(count)) end) -- expect: false	too many captures
edge(199, function(count) (("a"):rep(300)):match(("a?"):rep(count)) end)
-- expect: false	pattern too complex
edge(1 << 18, function(count) assert(("a"):rep(count):match(("."):rep(count))) end)
-- expect: false	pattern too complex
edge(16, function(size) string.pack("i" .. size, 0) end)
-- expect: false	integral size (17) out of limits [1,16]
edge((1 << 31) - 1, function(size) string.packsize("c" .. size - 10 .. "c10") end)
-- expect: false	bad argument #1 to 'packsize' (format result too large)
edge(99, function(width) string.format("%" .. width .. "d", 0) end)
-- expect: false	invalid conversion specification: '%100d'
edge(20, function(flags) string.format("%" .. ("-"):rep(flags) .. "d", 0) end)
-- expect: false	invalid format (too long)
edge(250, function(count) io.stdin:lines(("0"):rep(count):byte(1, -1)) end)
-- expect: false	bad argument #251 to 'lines' (too many arguments)

-- What is already under way counts towards these, so each is met a little short of its figure.
local function between(good, bad, attempt)
  assert(pcall(attempt, good))
  local ok, message = pcall(attempt, bad)
  print(ok, message:match("C stack overflow") or message:match("stack overflow") or message:match("too many results"))
end
local function nesting(call)
  local function descend(depth) if depth > 0 then call(descend, depth - 1) end end
  return descend
end

between(999900, 1000000, function(count) table.unpack({}, 1, count) end)
-- expect: false	too many results
print(chain("__call", 20000, function(...) return select("#", ...) end)(1, 2)) -- expect: 20002
local callable = chain("__call", 20000, type)
between(970000, 990000, function(count) callable(table.unpack({}, 1, count)) end)
-- expect: false	stack overflow
between(190, 201, function(depth) assert(load(("do "):rep(depth) .. ("end "):rep(depth), "=code")) end)
-- expect: false	C stack overflow
between(190, 201, nesting(function(next, depth) assert(pcall(next, depth)) end))
-- expect: false	C stack overflow
between(190, 201, nesting(function(next, depth) coroutine.wrap(next)(depth) end))
-- expect: false	C stack overflow
between(190, 201, nesting(function(next, depth) string.gsub("a", ".", function() next(depth) end) end))
-- expect: false	C stack overflow
between(190, 201, nesting(function(next, depth)
  package.loaded.nested = nil
  package.preload.nested = function() next(depth) end
  require("nested")
end))
-- expect: false	C stack overflow
