-- skip under stress: each of many levels would trace a deep stack
local endless = setmetatable({}, { __index = function(self, key) return self[key + 1] + 1 end })
print((select(2, pcall(function() return endless[1] end)):gsub("^.-: ", ""))) -- expect: C stack overflow

local function plain() return plain() + 1 end
print((select(2, pcall(function() return setmetatable({}, { __index = plain }).key end)):gsub("^.-: ", ""))) -- expect: stack overflow
