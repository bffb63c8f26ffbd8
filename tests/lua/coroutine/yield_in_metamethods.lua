local handlers = {}
for event in ("add sub mul div mod pow idiv band bor bxor shl shr unm bnot len concat eq lt le index newindex call")
  :gmatch("%a+") do
  handlers["__" .. event] = function() return coroutine.yield(event) end
end
local a, b = setmetatable({}, handlers), setmetatable({}, handlers)

-- Answers every yield with `answer`, and prints the events and then the results.
local function drive(answer, body)
  local routine, events = coroutine.create(body), {}
  local function step(ok, ...)
    assert(ok, ...)
    if coroutine.status(routine) == "dead" then return print(table.concat(events, " "), ...) end
    events[#events + 1] = ...
    return step(coroutine.resume(routine, answer))
  end
  step(coroutine.resume(routine))
end

drive(1, function() return (a + 1) + (2 - a) + a * b + a / 2.5 + a % 2 + a ^ 2 + a // 2 end)
-- expect: add sub mul div mod pow idiv	7
drive(1, function() return (a & 1) + (1 | a) + (a ~ b) + (a << 1) + (1 >> a) end)
-- expect: band bor bxor shl shr	5
drive(2, function() return -a, ~a, #a end) -- expect: unm bnot len	2	2	2
drive("r", function() return "<" .. "(" .. a .. "-" .. b .. ")" .. ">" end) -- expect: concat concat	<(r
drive(0, function() return a == b, a ~= b, a < b, a >= b, a > 1, 1.5 >= a end)
-- expect: eq eq lt le lt le	true	false	true	true	true	true
drive(nil, function() return a == b, a ~= b, a < b, a >= b, a > 1, 1.5 >= a end)
-- expect: eq eq lt le lt le	false	true	false	false	false	false
drive(false, function() if a < b or not (a <= b) then return "second" end end) -- expect: lt le	second
drive("v", function() a.key = 1; a[1] = 2; a[b] = 3; return a.key, a[1], a[b], a() end)
-- expect: newindex newindex newindex index index index call	v	v	v	v
drive(type, function() return a:method() end) -- expect: index	table
drive("global", function() local _ENV = a; written = 1; return read end)
-- expect: newindex index	global

-- The handler may be `yield` itself.
local direct = setmetatable({}, { __index = coroutine.yield, __lt = coroutine.yield })
local run = coroutine.wrap(function() return direct.key, direct < 1 end)
print(select(2, run()), select(2, run("value")), run(1)) -- expect: key	1	value	true
