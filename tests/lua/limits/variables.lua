local function list(count, prefix)
  local names = {}
  for index = 1, count do names[index] = prefix .. index end
  return table.concat(names, ",")
end
local function try(code)
  local chunk, message = load(code, "=code")
  print(chunk and chunk() or message:match("^code:1: (.*) near"))
end

try("local " .. list(200, "a") .. " = 1 return a1") -- expect: 1
try("local " .. list(201, "a") .. " = 1")
-- expect: too many local variables (limit is 200) in main function
try("return select('#', " .. list(250, "") .. ")") -- expect: 250
try("return select('#', " .. list(260, "") .. ")")
-- expect: function or expression needs too many registers

local function capturing(count)
  local outer, inner = list(150, "a"), list(count - 150, "b")
  return ("local %s = %s return (function() local %s = %s return (function() return %s end)() end)()")
    :format(outer, list(50, ""), inner, list(count - 150, ""), (outer .. "," .. inner):gsub(",", " and ") .. " or a50")
end
try(capturing(255)) -- expect: 50
try(capturing(256)) -- expect: too many upvalues (limit is 255) in function at line 1
