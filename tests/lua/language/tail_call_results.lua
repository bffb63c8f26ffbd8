local function native(...) return select(2, ...) end
print(native(1, 2, 3)) -- expect: 2	3
print((native(1, 2, 3))) -- expect: 2

local function protected(...) return pcall(...) end
print(protected(error, "caught")) -- expect: false	caught
print(protected(protected, native, 1, 2)) -- expect: true	true	2

-- Upvalues are closed before the frame is reused.
local function run(action, filler) return action(), filler end
local function capture(value) return run(function() return value end, "filler") end
print(capture("kept")) -- expect: kept	filler

local function wide(a, b, c, d, e) return e, d, c, b, a end
local function narrow() return wide(1, 2) end
print(narrow()) -- expect: nil	nil	nil	2	1

local proxy = setmetatable({}, { __index = function(_, key) return native(0, key, "dropped") end })
print(proxy.key) -- expect: key
