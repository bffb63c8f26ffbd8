local shapes = {
  { "return ", "(", "1", ")" },
  { "return ", "{", "", "}" },
  { "return ", "- ", "1", "" },
  { "return ", "not ", "1", "" },
  { "return ", "'a' .. ", "'a'", "" },
  { "return ", "1 ^ ", "1", "" },
  { "return ", "type(", "1", ")" },
  { "return ", "_G[", "1", "]" },
  { "", "do ", "", " end" },
  { "", "if _G then ", "", " end" },
  { "", "return function() ", "", " end" },
}
local function nested(shape, depth)
  return load(shape[1] .. shape[2]:rep(depth) .. shape[3] .. shape[4]:rep(depth), "=code")
end

local working, refused = 0, 0
for _, shape in ipairs(shapes) do
  if pcall(nested(shape, 90)) then working = working + 1 end
  local chunk, message = nested(shape, 20000)
  if not chunk and message:find("C stack overflow") then refused = refused + 1 end
end
print(#shapes, working, refused) -- expect: 11	11	11

-- Native calls and the source share one limit, since they share the native stack.
local function within_callbacks(depth, action)
  if depth == 0 then return action() end
  local result;
  ("x"):gsub(".", function() result = within_callbacks(depth - 1, action) end)
  return result
end
local blocks = { "", "do ", "", " end" }
for _, callbacks in ipairs { 0, 100, 199 } do
  print(within_callbacks(callbacks, function()
    return type(nested(blocks, 200 - callbacks)) .. "\t" .. select(2, nested(blocks, 201 - callbacks))
  end))
end
-- expect: function	C stack overflow
-- expect: function	C stack overflow
-- expect: function	C stack overflow
