local function listed(...)
  local names = {}
  for number = 1, math.huge do
    local thread, level = ...
    local name, value
    if level then name, value = debug.getlocal(thread, level, number)
    else name, value = debug.getlocal(thread + 1, number) end
    if not name or name == "(temporary)" then return table.concat(names, " ") end
    names[number] = name .. "=" .. (type(value) == "function" and "fn" or tostring(value))
  end
end

-- Only live locals count, and a constant that is folded has no number.
local function scopes(a, b)
  local folded <const> = 5
  do local gone = 1 end
  local a = folded
  print((listed(1))) -- expect: a=1 b=2 a=5
  for key in next, {} do end
  return (debug.setlocal(1, 2, "changed")), b
end
print(scopes(1, 2)) -- expect: b	changed

-- A function gives only its parameters' names.
print(debug.getlocal(scopes, 2), debug.getlocal(scopes, 3), debug.getlocal(print, 1)) -- expect: b	nil	nil

-- Extra arguments count down from -1.
local function extra(first, ...)
  print(debug.getlocal(1, -2)) -- expect: (vararg)	3
  print(debug.getlocal(1, -3), debug.getlocal(1, 0), debug.setlocal(1, -3, 0)) -- expect: nil	nil	nil
  debug.setlocal(1, -1, "new")
  return ...
end
print(extra(1, 2, 3)) -- expect: new	3

-- A temporary is a value that an expression is holding.
local function double_pending()
  local name, value = debug.getlocal(2, 2)
  debug.setlocal(2, 2, value * 2)
  print(name, value, debug.getlocal(2, 3)) -- expect: (temporary)	20	nil
  return 1
end
print((function(n) return n * 10 + double_pending() end)(2)) -- expect: 41
print(debug.getlocal(0, 2)) -- expect: (C temporary)	2

-- Another thread's locals, also through a closure that shares one.
local peek
local thread = coroutine.create(function(x)
  local y = {}
  peek = function() return y end
  coroutine.yield()
  error(y[1], 0)
end)
coroutine.resume(thread, "argument")
collectgarbage()
print(debug.setlocal(thread, 1, 2, { "young" })) -- expect: y
collectgarbage("step")
print(peek()[1], coroutine.resume(thread)) -- expect: young	false	young
print(debug.getlocal(thread, 1, 1)) -- expect: x	argument

print(pcall(debug.getlocal, 50, 1)) -- expect: false	bad argument #1 to 'debug.getlocal' (level out of range)
print(pcall(debug.setlocal, 1, 1)) -- expect: false	bad argument #3 to 'debug.setlocal' (value expected)
