local saved
local by_value, by_key = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" })
local held = {}
local function make()
  held.object = setmetatable({ part = { "intact" } }, {
    __gc = function(object)
      -- Weak values are cleared before the finalizer runs, and weak keys after.
      print(by_value[1], by_key[object][1])
      saved = object
    end,
  })
  by_value[1], by_key[held.object] = held.object, { "note" }
end
make()
held.object = nil
collectgarbage() -- expect: nil	note
collectgarbage()
print((function() return saved.part[1], by_key[saved][1] end)()) -- expect: intact	note
saved = nil
collectgarbage()
print(saved, (next(by_key))) -- expect: nil	nil

-- An object can be marked again from its own finalizer.
local lives = 0
local function phoenix()
  setmetatable({}, {
    __gc = function(object)
      lives = lives + 1
      if lives < 3 then setmetatable(object, getmetatable(object)) end
    end,
  })
end
phoenix()
for _ = 1, 5 do collectgarbage() end
print(lives) -- expect: 3

-- In a dead cycle, each finalizer finds the other object whole.
local function cycle()
  local handlers = { __gc = function(object) print(object.name, object.other.name) end }
  local a, b = setmetatable({ name = "a" }, handlers), setmetatable({ name = "b" }, handlers)
  a.other, b.other, held.object = b, a, a
end
cycle()
held.object = nil
collectgarbage()
-- expect: b	a
-- expect: a	b
