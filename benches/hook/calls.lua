local function add(sum, pass, trap)
  if pass == trap then
    trapped = pass -- the dead line
  end
  return sum + pass
end

local function forward(sum, pass, trap)
  return add(sum, pass, trap)
end

-- Each pass makes a Lua call, a tail call and a native call.
function work(passes, trap)
  local sum = 0
  for pass = 1, passes do
    sum = assert(forward(sum, pass, trap))
  end
  assert(sum == passes * (passes + 1) // 2)
end
