-- Lua 5.4.8 never finishes these.
local own_handler = {}
setmetatable(own_handler, { __call = own_handler })
print((pcall(own_handler))) -- expect: false
print((pcall(function() return own_handler() end))) -- expect: false
print(#(""):rep(math.maxinteger), #(""):rep(math.maxinteger, "")) -- expect: 0	0
