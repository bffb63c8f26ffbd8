local function on_text(name, size, piece, work)
  case("string/" .. name, size, function(count)
    local text = piece:rep(count)
    return function() work(text, count) end
  end)
end

case("string/table.concat", 100000, function(count)
  local list = list_of(count, function(index) return index % 2 == 0 and "piece" or index end)
  return function() table.concat(list, ", ") end
end)

plain("string/buffer", 50000, function(count)
  local buffer = {}
  for index = 1, count do buffer[#buffer + 1] = "line " .. index .. "\n" end
  table.concat(buffer)
end)

plain("string/rep", 1000000, function(count) ("abc"):rep(count, "-") end)
plain("string/format", 20000, function(count)
  list_of(count, function(index) return ("%d %5.2f %s"):format(index, index / 3, "text") end)
end)

case("string/format with many arguments", 20000, function(count)
  local format, arguments = ("%d "):rep(count), list_of(count)
  return function() format:format(table.unpack(arguments)) end
end)

on_text("format %q", 100000, 'a "line"\n', function(text) ("%q"):format(text) end)
on_text("gsub with text", 50000, "some words ", function(text) text:gsub("(%w+)", "<%1>") end)
on_text("gsub with a function", 20000, "some words ", function(text) text:gsub("%w+", string.upper) end)
on_text("gsub with a table", 50000, "some words ", function(text) text:gsub("%w+", { some = "all" }) end)
on_text("gmatch", 50000, "some words ", function(text) for _ in text:gmatch("%w+") do end end)
on_text("find from a position", 50000, "a line\n", function(text)
  local position = 0
  repeat position = text:find("\n", position + 1, true) until not position
end)
on_text("anchored match from a position", 50000, "word ", function(text)
  local position = 1
  repeat position = text:match("^%a+ ()", position) until not position
end)
on_text("sub and byte", 100000, "x", function(text)
  for index = 1, #text do text:sub(index, index):byte() end
end)
on_text("utf8.codes", 50000, "é€", function(text) for _ in utf8.codes(text) do end end)
on_text("unpack from a position", 50000, "abcd", function(text, count)
  for index = 1, count do string.unpack("i4", text, index * 4 - 3) end
end)

-- Strings are flat, so each step copies all that came before, as on the reference.
plain("string/s = s .. x (quadratic)", 5000, function(count)
  local text = ""
  for _ = 1, count do text = text .. "piece" end
end, "quadratic")

