-- A traceback shows the first 1,000 bytes of a name.
for _, length in ipairs({ 1000, 1001 }) do
  local name = ("x"):rep(length)
  local function exported() return (debug.traceback()) end
  package.loaded[name] = exported
  local called = load("return (({ " .. name .. " = ... })." .. name .. "())", "=caller")
  print(#exported():match("function '(x+)'"), #called(function() return (debug.traceback()) end):match("field '(x+)'"))
  package.loaded[name] = nil
end
-- expect: 1000	1000
-- expect: 1000	1000
