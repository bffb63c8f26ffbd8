-- skip under stress: each collection would scan a full stack
-- Every variable is closed on the way out of a stack overflow, the innermost too.
local opened, closed = 0, 0
local guard = setmetatable({}, { __close = function() closed = closed + 1 end })
local function guarded()
  local held <close> = guard
  opened = opened + 1
  guarded()
end
local ok, message = pcall(guarded)
print(ok, message:match("stack overflow"), opened - closed) -- expect: false	stack overflow	0
