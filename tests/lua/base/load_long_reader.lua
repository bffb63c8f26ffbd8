-- skip under stress: it calls readers many thousands of times

local function endless(first, rest)
  local calls = 0
  return function()
    calls = calls + 1
    return calls == 1 and first or rest
  end
end

-- A reader that never ends is not read for ever to report an error near its start.
print(load(endless("x = = 1", " "))) -- expect: nil	(load):1: unexpected symbol near '='
print(load(endless("*", "*"))) -- expect: nil	(load):1: unexpected symbol near '*'
print(load(endless("x = 1", " "), "=text", "b")) -- expect: nil	attempt to load a text chunk (mode is 'b')
print(load(endless("\27Lub", "a"))) -- expect: nil	(load): bad binary format (not a binary chunk)

-- What is an error only if the source ends there is none, and pieces of any size keep their order.
local source = "goto last " .. ("do end "):rep(10000) .. "::last:: return '" .. ("0123456789"):rep(9000) .. "'"
for _, chunk in ipairs { source, string.dump(load(source, "=long")) } do
  for _, sizes in ipairs { { 7 }, { 1, 20000, 3 }, { 65536 } } do
    local position, calls = 1, 0
    local main = assert(load(function()
      calls = calls + 1
      local first = position
      position = position + sizes[calls % #sizes + 1]
      return chunk:sub(first, position - 1)
    end))
    assert(main() == ("0123456789"):rep(9000))
  end
end
