-- Changes a graph at random in the middle of cycles, and checks it against a model made of numbers.
local rounds, seed = tonumber(arg[1]) or 6000, tonumber(arg[2]) or 1
math.randomseed(seed)
local random = math.random
local SLOTS = 60

-- A box holds one value in each way that the collector must follow. It gives a reader and a writer.
local function suspended(body)
  local resume = coroutine.wrap(body)
  return resume, resume()
end
local boxes = {
  function() local t = {} return function() return t.field end, function(v) t.field = v end end,
  function() local held return function() return held end, function(v) held = v end end,
  function()
    local t = {}
    return function() return (next(t)) end, function(v) t[next(t) or v] = nil t[v] = true end
  end,
  function()
    local t = {}
    return function() return getmetatable(t)[1] end, function(v) setmetatable(t, { v }) end
  end,
  function() -- Its place in a list changes as it is read.
    local t, at = {}, 40
    for index = 1, 40 do t[index] = false end
    return function()
      table.remove(t, 1)
      table.insert(t, false)
      at = at - 1
      if at == 1 then t[1], t[40], at = false, t[1], 40 end
      return t[at]
    end, function(v) t[at] = v end
  end,
  function() -- The entries are rebuilt around it.
    local t, count = {}, 0
    return function()
      count = count + 1
      t["key" .. count], t["key" .. count - 9] = count, nil
      return t.value
    end, function(v) t.value = v end
  end,
  function()
    local t, key = setmetatable({}, { __mode = "k" }), nil
    return function() return t[t[key]] end, function(v)
      local link = {}
      key = {}
      t[link], t[key] = v, link
    end
  end,
  function()
    local resume = suspended(function()
      local held
      while true do held = coroutine.yield(held) or held end
    end)
    return function() return resume() end, resume
  end,
  function() -- The thread writes to an open upvalue, and only a weak table has the thread.
    local weak = setmetatable({}, { __mode = "v" })
    local read
    return function() return read() end, function(v)
      local resume = weak[1]
      if not resume then
        resume, read = suspended(function()
          local held
          held = coroutine.yield(function() return held end)
          while true do held = coroutine.yield() end
        end)
        weak[1] = resume
      end
      resume(v)
    end
  end,
}

local watched, finalized, is_held = setmetatable({}, { __mode = "v" }), {}, {}
local finalizing = { __gc = function(value)
  assert(not finalized[value.id] and not is_held[value.id] and value.text == "value " .. value.id)
  finalized[value.id] = true
end }
local readers, writers, ids, last, mortal = {}, {}, {}, 0, 0

local function new_value()
  last = last + 1
  local value = { id = last, text = "value " .. last, { ("x"):rep(last % 50 * 100) } }
  watched[last % 64] = value
  if last % 5 > 0 then return value end
  mortal = mortal + 1
  return setmetatable(value, finalizing)
end
local function checked(value, id)
  assert(value.id == id and value.text == "value " .. id and #value[1][1] == id % 50 * 100)
  return value
end
local function take(slot) return checked(readers[slot](), ids[slot]) end
local function put(slot, value)
  ids[slot], is_held[value.id] = value.id, true
  writers[slot](value)
end
local function replace(slot, value)
  is_held[ids[slot] or 0] = nil
  put(slot, value)
end
local function renew(slot, value)
  readers[slot], writers[slot] = boxes[random(#boxes)]()
  replace(slot, value)
end

for slot = 1, SLOTS do renew(slot, new_value()) end
collectgarbage("incremental", 100, 100, 6)
local cycles = 0
for _ = 1, rounds do
  local slot, other, choice = random(SLOTS), random(SLOTS), random(1000)
  if choice <= 500 then
    local first, second = take(slot), take(other)
    put(slot, second)
    put(other, first)
  elseif choice <= 650 then replace(slot, new_value())
  elseif choice <= 750 then renew(slot, take(slot))
  elseif choice <= 850 then
    local value = watched[slot % 64]
    if value and not is_held[value.id] then replace(other, checked(value, value.id)) end
  elseif choice <= 990 then cycles = cycles + (collectgarbage("step") and 1 or 0)
  elseif choice <= 996 then
    collectgarbage("incremental", 100, random(25, 400), random(4, 10))
    collectgarbage("restart")
  elseif choice <= 998 then collectgarbage("stop")
  elseif choice <= 999 then
    collectgarbage("generational")
    collectgarbage("step")
    collectgarbage("incremental")
  else collectgarbage()
  end
end
for slot = 1, SLOTS do take(slot) end
print(cycles > 0) -- expect: true

readers, writers, is_held = nil, nil, {}
collectgarbage()
collectgarbage()
for _ in pairs(finalized) do mortal = mortal - 1 end
print(mortal, next(watched)) -- expect: 0	nil
