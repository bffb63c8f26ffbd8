local function raise(level) error("message", level) end
local function middle(level)
  raise(level)
end
local function outer(level)
  middle(level)
end
for _, level in ipairs({ 0, 1, 2, 3, 4, 100 }) do print(select(2, pcall(outer, level))) end
-- expect: message
-- expect: tests/lua/errors/levels.lua:1: message
-- expect: tests/lua/errors/levels.lua:3: message
-- expect: tests/lua/errors/levels.lua:6: message
-- expect: message
-- expect: message

-- A function that made a tail call is no longer a level.
local function tail() return raise(2) end
print(pcall(function()
  tail()
end)) -- expect: false	tests/lua/errors/levels.lua:19: message

-- A metamethod's caller is the operation.
local strict = setmetatable({}, { __index = function(_, key) error("no " .. key, 2) end })
print(pcall(function() return strict.key end)) -- expect: false	tests/lua/errors/levels.lua:24: no key

-- Only a string gains a position.
print(pcall(function() error(42) end)) -- expect: false	42
print(pcall(function() error(nil) end)) -- expect: false	nil
print(#select(2, pcall(error, "a\0b"))) -- expect: 3
