local function guard(name, failure)
  return setmetatable({}, {
    __close = function(_, problem)
      print("close", name, problem)
      if failure then error(failure, 0) end
    end,
  })
end

do
  local first <close> = guard("first")
  local skipped <close> = nil
  local also_skipped <close> = false
  local second <close> = guard("second")
end
-- expect: close	second	nil
-- expect: close	first	nil

for pass = 1, 3 do
  local each <close> = guard(pass)
  if pass == 1 then goto continue end
  if pass == 2 then break end
  ::continue::
end
-- expect: close	1	nil
-- expect: close	2	nil
repeat local body <close> = guard("repeat") until print("test") or true
-- expect: test
-- expect: close	repeat	nil

-- Results are computed first and survive, so the call is not a tail call.
local function results(...)
  local held <close> = guard("return")
  return print("computed") or 1, ...
end
print(results(nil, 3))
-- expect: computed
-- expect: close	return	nil
-- expect: 1	nil	3

-- Each handler sees the latest error, and all of them run.
print(pcall(function()
  local outer <close> = guard("outer")
  local inner <close> = guard("inner", "replaced")
  error("original", 0)
end))
-- expect: close	inner	original
-- expect: close	outer	replaced
-- expect: false	replaced
print(pcall(function()
  local outer <close> = guard("outer", "last")
  local inner <close> = guard("inner", "first")
  return "lost"
end))
-- expect: close	inner	nil
-- expect: close	outer	first
-- expect: false	last
print(xpcall(function()
  local held <close> = guard("handled", "second")
  error("first", 0)
end, function(problem) return "<" .. problem .. ">" end))
-- expect: close	handled	<first>
-- expect: false	<second>

print(pcall(function() local plain <close> = {} end))
-- expect: false	tests/lua/language/close.lua:65: variable 'plain' got a non-closable value
print(pcall(function()
  local held <close> = guard("never")
  getmetatable(held).__close = nil
end))
-- expect: false	tests/lua/language/close.lua:70: attempt to call a nil value (metamethod 'close')
