fresh = 1
print(_ENV.fresh, _G.fresh, _ENV == _G, _G._G == _G) -- expect: 1	1	true	true

local print = print
do
  local _ENV = { fresh = 2 }
  other = fresh + 1
  print(fresh, other, type)
end -- expect: 2	3	nil
print(fresh, other) -- expect: 1	nil

local function within(_ENV) return function() return fresh end end
print(within({ fresh = "a" })(), within({ fresh = "b" })()) -- expect: a	b

-- A global that is removed or moved by a rehash is looked up anew.
local function read() return fresh end
for index = 1, 100 do _G["filler" .. index] = read() end
fresh = nil
print(read()) -- expect: nil
setmetatable(_G, {
  __index = function(_, name) return "no " .. name end,
  __newindex = function(_, name, value) print("set", name, value) end,
})
fresh = 5 -- expect: set	fresh	5
print(read()) -- expect: no fresh

local saved = _ENV
_ENV, fresh = { fresh = "swapped" }, "goes to the old one" -- expect: set	fresh	goes to the old one
print(read()) -- expect: swapped
_ENV = saved
