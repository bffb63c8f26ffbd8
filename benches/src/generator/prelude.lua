local function describe(value, depth)
  local kind = math.type(value) or type(value)
  if kind == "float" then
    return value ~= value and "nan" or ("%s=%a"):format(value, value)
  elseif kind == "string" then
    return (("%q"):format(value):gsub("%-nan", "nan"):gsub("\n", "n"))
  elseif kind == "table" and depth > 0 then
    local pieces = {}
    for key, item in next, value do
      pieces[#pieces + 1] = describe(key, 0) .. ":" .. describe(item, depth - 1)
    end
    table.sort(pieces)
    return "{" .. table.concat(pieces, " ") .. "}"
  end
  return (kind == "integer" or not value or value == true) and tostring(value) or kind
end

local function show(...)
  local values = table.pack(...)
  for index = 1, values.n do values[index] = describe(values[index], 2) end
  print(table.concat(values, " "))
  return ...
end

local function try(...) show(pcall(...)) end
local function pass(...) return ... end
local function cut(value) return type(value) == "string" and value:sub(1, 50) or value end
local function known(number) return number ~= number and 0.5 or number end

local calls = {}
local function spent(name)
  calls[name] = (calls[name] or 0) + 1
  return calls[name] > 8
end

local function pause(...)
  if coroutine.isyieldable() then show("resumed", coroutine.yield(...)) end
  return ...
end

local function drive(limit, body, ...)
  local thread = coroutine.create(body)
  show(coroutine.resume(thread, ...))
  for turn = 1, limit do
    if coroutine.status(thread) == "dead" then break end
    show(coroutine.resume(thread, turn))
  end
  show(coroutine.status(thread), coroutine.close(thread))
end

-- Its metamethods log their operands, yield if they can, and give the object's own result.
local logging = {}
for event in ("add sub mul div mod pow unm idiv band bor bxor shl shr bnot concat len eq lt le \z
               index newindex call close"):gmatch("%a+") do
  logging["__" .. event] = function(...)
    local first, second = ...
    show(event, ...)
    -- The string library passes arithmetic on, and whether that can yield is left open.
    if type(first) ~= "string" then pause(event) end
    return rawget(getmetatable(first) == logging and first or second, "result"), event
  end
end
local function object(result) return setmetatable({ result = result }, logging) end
