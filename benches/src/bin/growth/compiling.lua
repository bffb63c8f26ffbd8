-- The chunk has `piece` again and again, with its number for each "#". It runs once, since a
-- function is lowered on its first call.
local function compiling(name, size, before, piece, after)
  case("compile/" .. name, size, function(count)
    local pieces = list_of(count, function(index) return (piece:gsub("#", index)) end)
    local source = "local x, t = 0, ... " .. before .. table.concat(pieces) .. after
    local chain = setmetatable({}, { __index = function(self) return self end, __call = function(self) return self end })
    return function() assert(load(source, "=case"))(chain) end
  end)
end

compiling("statements", 10000, "", "x = x + 1\n", "")
compiling("one line", 10000, "", "x = x + 1; ", "")
compiling("functions", 5000, "", "function f#(a) return a + x end\n", "")
compiling("integers", 10000, "", "x = #000000007\n", "")
compiling("floats", 10000, "", "x = #.5\n", "")
compiling("strings", 10000, "", "x = 'string #'\n", "")
compiling("long string constants", 10000, "", "x = '" .. ("long "):rep(10) .. "#'\n", "")
compiling("globals", 10000, "", "global# = x\n", "")
compiling("locals across blocks", 3000, "", "do local a#, b = x, 1 end\n", "")
compiling("captured locals", 3000, "", "do local a = x; t = function() return a end; if not a then return end end\n", "")
compiling("constant locals", 3000, "", "do local a <const> = # x = a end\n", "")
compiling("closed locals", 3000, "", "do local a <close> = nil end\n", "")
compiling("loops", 3000, "", "for i = 1, 2 do if i > x then break end end\n", "")
compiling("labels and gotos", 3000, "", "goto l# ::l#:: x = 1\n", "")
compiling("gotos backward", 3000, "", "::l#:: if not x then goto l1 end\n", "")
compiling("gotos to one label", 3000, "", "do local a = x if not a then goto last end end\n", "::last::")
compiling("breaks", 3000, "repeat ", "if not x then break end\n", "until true")
compiling("returns", 3000, "", "if not x then return end\n", "t = function() return x end")
compiling("elseif", 5000, "if not x then ", "elseif x == # then x = 1\n", "end")
compiling("plus", 20000, "return x", " + x", "")
compiling("and", 10000, "return x", " and x", "")
compiling("or", 10000, "if x", " or x == #", " then x = 1 end")
compiling("and with or", 10000, "return x", " and t or x", "")
compiling("comparisons", 10000, "return x", " == x", "")
compiling("fields", 20000, "return t", ".field", "")
compiling("calls", 10000, "return t", "(x)", "")
compiling("methods", 10000, "return t", ":method()", "")
compiling("list constructor", 20000, "return {", "#, ", "}")
compiling("record constructor", 10000, "return {", "key# = x, ", "}")
compiling("nested constructors", 5000, "return {", "[-#] = {x, name = 'n#'}, ", "}")
compiling("long bracket", 100000, "return [==[", "some ]] text ]=]\n", "]==]")
compiling("escapes", 100000, "return '", "a\\n\\65\\u{e9}", "'")
compiling("comments", 100000, "", "-- line\n--[[ block ]]", "")

case("compile/gotos before their labels", 3000, function(count)
  local function each(piece) return table.concat(list_of(count, function(index) return piece:format(index) end)) end
  local source = each("if x then goto l%d end\n") .. each("::l%d:: y = 1\n")
  return function() assert(load(source))() end
end)

case("compile/reader", 20000, function(count)
  return function()
    assert(load(function()
      count = count - 1
      return count >= 0 and "x = 1\n" or nil
    end))()
  end
end)

plain("compile/many chunks", 2000, function(count)
  list_of(count, function(index) return load("return {" .. index .. "}") end)
end)

