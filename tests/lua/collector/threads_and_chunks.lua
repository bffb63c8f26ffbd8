local witness = setmetatable({}, { __mode = "v" })

-- A closure keeps its variable after the suspended coroutine that holds it is gone.
local function abandon()
  witness.thread = nil
  local routine = coroutine.create(function()
    local captured, private = { "captured" }, {}
    local unclosed <close> = setmetatable({}, { __close = function() print("never") end })
    witness.private = private
    coroutine.yield(function(new) captured = new or captured; return captured[1] end)
  end)
  witness.thread = routine
  return select(2, coroutine.resume(routine))
end
local access = abandon()
collectgarbage()
collectgarbage()
print(witness.thread, witness.private, access()) -- expect: nil	nil	captured
access({ "replaced" })
collectgarbage()
print(access()) -- expect: replaced

-- A function keeps its constants after the chunk that made it is gone.
local inner = load("return function() return function() return 'a constant of the chunk' end end")()
collectgarbage()
for index = 1, 20 do load("return 'other " .. index .. "'")() end
print(inner()()) -- expect: a constant of the chunk

-- Arguments that are only in `...` stay alive.
print((function(...) collectgarbage() return (...)[1] end)({ "vararg" })) -- expect: vararg

-- A call site outlives the functions that it called.
local total = 0
for index = 1, 30 do
  total = total + load("return " .. index)()
  collectgarbage()
end
print(total) -- expect: 465
