local descend = load([[
local function descend(levels)
  if levels == 0 then return (debug.traceback()) end
  return (descend(levels - 1))
end
return descend]], "=code")()

-- The middle of a deep stack is left out.
for _, levels in ipairs({ 20, 21, 22, 1000 }) do
  local text = coroutine.wrap(descend)(levels)
  print(select(2, text:gsub("\n", "")), text:match("%.%.%.\t(%b())"))
end
-- expect: 21	nil
-- expect: 22	nil
-- expect: 22	(skipping 1 levels)
-- expect: 22	(skipping 979 levels)
