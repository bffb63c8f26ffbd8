local function sign(x)
  if x < 0 then return "negative" elseif x == 0 then return "zero" else return "positive" end
end
print(sign(-1), sign(0), sign(0.5)) -- expect: negative	zero	positive

local count = 0
while count < 5 do count = count + 2 end
while false do count = nil end
repeat count = count + 1 until true
print(count) -- expect: 7

-- The test of `repeat` sees the body's locals, and each pass has its own.
local getters = {}
repeat
  local pass = #getters + 1
  getters[pass] = function() return pass end
until (function() return pass == 3 end)()
print(getters[1](), getters[2](), getters[3]()) -- expect: 1	2	3

local trail = ""
for outer = 1, 3 do
  while true do
    repeat break until false
    trail = trail .. outer
    break
  end
  if outer == 2 then break end
end
print(trail) -- expect: 12

-- A local without a value is nil on every pass.
for pass = 1, 2 do
  local fresh
  print(fresh)
  fresh = pass
end
-- expect: nil
-- expect: nil
