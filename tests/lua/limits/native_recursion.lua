-- skip under stress: each collection would scan a full stack
-- Each function calls itself through the library, and passes the innermost error on unchanged.
local function check(ok, message) if not ok then error(message, 0) end end
local ways = {}
function ways.pcall() check(pcall(ways.pcall)) end
function ways.xpcall() check(xpcall(ways.xpcall, function(message) return message end)) end
function ways.resume() check(coroutine.resume(coroutine.create(ways.resume))) end
function ways.wrap() coroutine.wrap(ways.wrap)() end
function ways.gsub() string.gsub("a", ".", ways.gsub) end
function ways.sort() table.sort({ 1, 2 }, ways.sort) end
function ways.load() check(load(ways.load)) end
function ways.concat() table.concat(setmetatable({}, { __index = ways.concat }), "", 1, 1) end
function ways.format() string.format("%s", setmetatable({}, { __tostring = ways.format })) end
function ways.close()
  local routine = coroutine.create(function()
    local held <close> = setmetatable({}, { __close = ways.close })
    coroutine.yield()
  end)
  check(coroutine.resume(routine))
  check(coroutine.close(routine))
end

for name in ("pcall xpcall resume wrap gsub sort load concat format close"):gmatch("%a+") do
  local ok, message = pcall(ways[name])
  print(name, ok, message:match("stack overflow"))
end
-- expect: pcall	false	stack overflow
-- expect: xpcall	false	stack overflow
-- expect: resume	false	stack overflow
-- expect: wrap	false	stack overflow
-- expect: gsub	false	stack overflow
-- expect: sort	false	stack overflow
-- expect: load	false	stack overflow
-- expect: concat	false	stack overflow
-- expect: format	false	stack overflow
-- expect: close	false	stack overflow

-- The compiler's own recursion comes on top of the deepest callback.
local source = "return " .. ("("):rep(190) .. "1" .. (")"):rep(190)
local function compile_and_descend()
  load(source)
  string.gsub("a", ".", compile_and_descend)
end
print((pcall(compile_and_descend))) -- expect: false
