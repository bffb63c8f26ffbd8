-- Each case stores a new object in an old one. The object must outlive young collections, after
-- which a weak table shows whether it was freed.
collectgarbage("generational")
local witness = setmetatable({}, { __mode = "v" })
local function young()
  local object = { "young" }
  witness[1] = object
  return object
end

local function survives(old, write, read)
  collectgarbage()
  collectgarbage()
  for _ = 1, 2 do
    write(old)
    for _ = 1, 3 do
      collectgarbage("step")
      for _ = 1, 20 do local _ = { "garbage" } end
    end
    if not witness[1] or read(old) ~= witness[1] or witness[1][1] ~= "young" then return false end
  end
  return true
end

local function field(t) return t.field end
local function first(t) return t[1] end
local function last(t) return t[#t] end
local name = "field"

print(survives({ field = 1 }, function(t) t.field = young() end, field)) -- expect: true
print(survives({ other = 1 }, function(t) t.field = young() end, field)) -- expect: true
print(survives({}, function(t) t[name] = young() end, field)) -- expect: true
print(survives({ 1 }, function(t) t[1] = young() end, first)) -- expect: true
print(survives({ 1 }, function(t) t[#t + 1] = young() end, last)) -- expect: true
print(survives({}, function(t) t[0.5] = young() end, function(t) return t[0.5] end)) -- expect: true
print(survives({}, function(t) t[next(t) or 1] = nil; t[young()] = true end, next)) -- expect: true
print(survives({}, function(t) setmetatable(t, young()) end, getmetatable)) -- expect: true
print(survives(_ENV, function() global = young() end, function() return global end)) -- expect: true
print(survives({}, function(t) setmetatable({}, { __newindex = t }).field = young() end, field))
-- expect: true
print(survives(setmetatable({}, { __mode = "k" }), function(t) t[_G] = young() end, function(t) return t[_G] end))
-- expect: true

-- The library writes too.
print(survives({}, function(t) rawset(t, "field", young()) end, field)) -- expect: true
print(survives({}, function(t) table.insert(t, young()) end, last)) -- expect: true
print(survives({ 1, 2 }, function(t) table.insert(t, 1, young()) end, first)) -- expect: true
print(survives({ 1, 2 }, function(t) table.move({ young() }, 1, 1, 1, t) end, first)) -- expect: true
local large = table.move({}, 1, 0, 1)
for index = 1, 5000 do large[index] = index end
print(survives(large, function(t) t[5000] = young() end, last)) -- expect: true

-- A closed upvalue.
local function cell()
  local value
  return { set = function(new) value = new end, get = function() return value end }
end
local function get(box) return box.get() end
print(survives(cell(), function(box) box.set(young()) end, get)) -- expect: true

-- A suspended coroutine's slot, written by itself and through an open upvalue.
local function holder()
  local value
  while true do value = coroutine.yield(value) or value end
end
local resume = coroutine.wrap(holder)
resume()
print(survives(resume, function(run) run(young()) end, function(run) return run() end)) -- expect: true
local open = coroutine.wrap(function()
  local value
  coroutine.yield({ set = function(new) value = new end, get = function() return value end })
end)
print(survives(open(), function(box) box.set(young()) end, get)) -- expect: true

-- An upvalue that grows old while open, and is closed over a new value.
print(survives({}, function(box)
  local value
  box.get = function() return value end
  collectgarbage()
  value = young()
end, get)) -- expect: true

-- A table that grows old in the middle of its constructor.
print(survives({}, function(box) box.list = { collectgarbage(), young() } end, function(box) return box.list[2] end))
-- expect: true
print(survives({}, function(box) box.record = { x = collectgarbage(), field = young() } end,
  function(box) return box.record.field end)) -- expect: true
