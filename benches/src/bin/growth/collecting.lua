local function new_table() return {} end

-- The collections that the set-up causes are timed too.
local function collecting(name, size, build)
  plain("collect/" .. name, size, function(count)
    local kept <const> = { build(count) }
    collectgarbage()
    kept[1] = nil
    collectgarbage()
  end)
end

for _, mode in ipairs({ "k", "v", "kv" }) do
  collecting("weak table, mode " .. mode, 30000, function(count)
    local objects, weak = list_of(count, new_table), setmetatable({}, { __mode = mode })
    for _, object in ipairs(objects) do weak[object], weak[{}] = object, {} end
    return objects, weak
  end)
end

collecting("weak list", 50000, function(count)
  local objects, weak = list_of(count, new_table), setmetatable({}, { __mode = "v" })
  for index, object in ipairs(objects) do weak[index * 2 - 1], weak[index * 2] = object, {} end
  return objects, weak
end)

collecting("many weak tables", 20000, function(count)
  local objects, weak = list_of(count, new_table), { __mode = "k" }
  return objects, list_of(count, function(index) return setmetatable({ [objects[index]] = {} }, weak) end)
end)

for _, order in ipairs({ "forwards", "backwards" }) do
  local function chain(count, table_for)
    local keys = list_of(count + 1, new_table)
    for step = 1, count do
      local index = order == "forwards" and step or count + 1 - step
      table_for(step)[keys[index]] = keys[index + 1]
    end
    return keys[1]
  end
  collecting("ephemeron chain " .. order, 20000, function(count)
    local weak = setmetatable({}, { __mode = "k" })
    return chain(count, function() return weak end), weak
  end)
  collecting("ephemeron chain across tables " .. order, 10000, function(count)
    local tables = list_of(count, function() return setmetatable({}, { __mode = "k" }) end)
    return chain(count, function(step) return tables[step] end), tables
  end)
end

collecting("finalizers", 30000, function(count)
  local finalized = { __gc = function() end }
  return list_of(count, function() return setmetatable({}, finalized) end)
end)

collecting("finalizers set on old objects", 20000, function(count)
  local objects, finalized = list_of(count, new_table), { __gc = new_table }
  for _, object in ipairs(objects) do setmetatable(object, finalized) end
  return objects
end)

collecting("deep list", 50000, function(count)
  local list
  for _ = 1, count do list = { list } end
  return list
end)

collecting("coroutines", 3000, function(count)
  return list_of(count, function()
    local thread = coroutine.create(coroutine.yield)
    coroutine.resume(thread)
    return thread
  end)
end)

collecting("garbage under a deep stack", 15000, function(count)
  local function descend(depth)
    list_of(10, new_table)
    return depth > 0 and descend(depth - 1) and nil
  end
  descend(count)
end)

