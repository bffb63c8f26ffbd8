local run = coroutine.wrap(function()
  local total = 0
  for value, extra in function(_, last) return coroutine.yield(last) end, nil, 0 do
    total = total + value + (extra or 0)
  end
  for value in coroutine.yield, "state" do total = total + value end
  local lazy = setmetatable({}, { __pairs = function() return next, coroutine.yield("pairs") end })
  for _, value in pairs(lazy) do total = total + value end
  return total
end)
print(run(), run(1, 10), run(2)) -- expect: 0	1	2
print(run(nil)) -- expect: state	nil
print(run(100)) -- expect: state	100
print(run(), run({ 1000 })) -- expect: pairs	1113
