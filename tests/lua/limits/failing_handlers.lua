-- skip under stress: each collection would scan a full stack
local function endless() return 1 + endless() end
local function ending(...)
  local ok, message = xpcall(...)
  return ok, message:find("error in error handling") ~= nil or message:find("stack overflow") ~= nil
end
print(ending(error, error, "first")) -- expect: false	true
print(ending(error, endless, "first")) -- expect: false	true
print(xpcall(endless, endless)) -- expect: false	error in error handling

-- A handler that fails is called again with its own error.
print(xpcall(error, function(count) return count < 5 and error(count + 1) or "handled" end, 1))
-- expect: false	handled
print(xpcall(error, string.upper, "still works")) -- expect: false	STILL WORKS
