local handlers = {}
local object = setmetatable({}, handlers)
local function show(value) return value == object and "o" or tostring(value) end
for event in ("add sub mul div mod pow idiv band bor bxor shl shr concat unm bnot len"):gmatch("%a+") do
  handlers["__" .. event] = function(a, b) return ("%s(%s,%s)"):format(event, show(a), show(b)), "dropped" end
end
print(object + 1, 1 + object, object - 1, 1 - object, object * 2.5, 2.5 * object)
-- expect: add(o,1)	add(1,o)	sub(o,1)	sub(1,o)	mul(o,2.5)	mul(2.5,o)
print(object / 2, object % 2, 2 ^ object, object // object)
-- expect: div(o,2)	mod(o,2)	pow(2,o)	idiv(o,o)
print(object & 1, 1.5 | object, object ~ "x", object << 1, 1 << object, object >> -1)
-- expect: band(o,1)	bor(1.5,o)	bxor(o,x)	shl(o,1)	shl(1,o)	shr(o,-1)
print(-object, ~object, #object, rawlen(object)) -- expect: unm(o,o)	bnot(o,o)	len(o,o)	0
print("10" + object, object + nil, true .. object) -- expect: add(10,o)	add(o,nil)	concat(true,o)

-- Concatenation groups to the right.
print("a" .. "b" .. object .. "c" .. 1) -- expect: abconcat(o,c1)
print(object .. object .. object) -- expect: concat(o,concat(o,o))

-- The left operand's handler is preferred.
local other = setmetatable({}, { __add = function() return "other" end })
print(other + object, (object + other):sub(1, 5)) -- expect: other	add(o

-- A handler is any callable, and is found without `__index`.
local callable = setmetatable({}, { __call = function(...) return select("#", ...) end })
print(setmetatable({}, { __add = callable }) + 1, setmetatable({}, { __add = rawequal }) + 1)
-- expect: 3	false
print((pcall(function() return setmetatable({}, setmetatable({}, { __index = handlers })) + 1 end)))
-- expect: false
