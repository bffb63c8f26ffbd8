print((pcall(coroutine.wrap(function()
  local _ <close> = setmetatable({}, { __close = function() coroutine.yield() end })
  error("failed")
end)))) -- expect: false
