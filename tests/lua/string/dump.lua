local function again(f, strips, ...) return assert(load(string.dump(f, strips), ...)) end

for _, strips in ipairs { false, true } do
  -- Parameters, varargs, methods and inner functions.
  local object = { size = 2 }
  function object:scale(...)
    local function times(factor) return self.size * factor end
    return times(select("#", ...)), ...
  end
  print(again(object.scale, strips)(object, "a", "b"))

  -- The first upvalue is the environment, whatever its name, and the others are new and nil.
  local first, second = 1, 2
  local function both() return first, second end
  print(again(both, strips, "=both", "b", "given")())
  print(again(both, strips)() == _G, first, second)

  -- Folded constants are no upvalues, and go with the function, also into its inner ones.
  local none <const> = nil
  local yes <const> = true
  local least <const> = 1 << 63
  local half <const> = 0.5
  local bytes <const> = "a\0]]'"
  local outer = again(function() return function() return none, yes, least, half, #bytes end end, strips)
  print(again(outer(), strips)())
end
-- expect: 4	a	b
-- expect: given	nil
-- expect: true	1	2
-- expect: nil	true	-9223372036854775808	0.5	5
-- expect: 4	a	b
-- expect: given	nil
-- expect: true	1	2
-- expect: nil	true	-9223372036854775808	0.5	5

-- A chunk keeps the name and the lines that it was compiled with.
local failing = load("local x\n\nreturn function(t)\n  return t.a.b\nend", "@first.lua")()
print(pcall(again(failing, false, "=second"), {})) -- expect: false	first.lua:4: attempt to index a nil value (field 'a')

local stripped = again(failing, true)
print(pcall(stripped, {})) -- expect: false	?:-1: attempt to index a nil value (field 'a')
print(pcall(stripped)) -- expect: false	?:-1: attempt to index a nil value
print(pcall(again(stripped, false))) -- expect: false	?:-1: attempt to index a nil value
print(pcall(again(function() missing() end, true))) -- expect: false	?:-1: attempt to call a nil value (field 'missing')
print(pcall(again(function() error("plain") end, true))) -- expect: false	plain
local info = debug.getinfo(stripped, "S")
print(info.source, info.short_src, info.linedefined, info.lastlinedefined) -- expect: =?	?	3	5

-- Stripping drops comments and the names of variables and labels, and no other name.
local secretive = load([[
  local secret_local <const>, _2 = 3, 4 -- secret comment
  _1 = 10
  ::secret_label::
  local function secret_function(secret_parameter) return _1 + secret_parameter + _2 end
  return secret_function(secret_local), ({ _2 = 5 })._2
]], "=secret_name")
print((string.dump(secretive, true):find("secret"))) -- expect: nil
print(again(secretive, true, nil, "b", {})()) -- expect: 17	5

print(pcall(string.dump, print)) -- expect: false	unable to dump given function
print(pcall(string.dump, 1)) -- expect: false	bad argument #1 to 'string.dump' (function expected, got number)

local chunk = string.dump(failing)
print(load(chunk:sub(1, -2))) -- expect: nil	binary string: bad binary format (truncated chunk)
print(load(chunk:gsub("t%.a", "t.c"), "=edited")) -- expect: nil	edited: bad binary format (corrupted chunk)
print(type(load(chunk .. "and more"))) -- expect: function

-- Files, also after a first line for the shell.
local path = os.tmpname()
for _, start in ipairs { "", "#!/usr/bin/env moonstep\n", "\xef\xbb\xbf#\r\n" } do
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(start, string.dump(function(...) return "ran", (...) end)):flush())
  package.path, package.loaded.dumped = path, nil
  print(dofile(path), loadfile(path, "b")(), (require "dumped"), select(2, loadfile(path, "t")))
end
-- expect: ran	ran	ran	attempt to load a binary chunk (mode is 't')
-- expect: ran	ran	ran	attempt to load a binary chunk (mode is 't')
-- expect: ran	ran	ran	attempt to load a binary chunk (mode is 't')
os.remove(path)
