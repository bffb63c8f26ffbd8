plain("table/insert and remove at the end", 100000, function(count)
  local list = {}
  for index = 1, count do table.insert(list, index) end
  for _ = 1, count do table.remove(list) end
end)

plain("table/length in loops", 100000, function(count)
  local list = {}
  for index = 1, count do list[#list + 1] = index end
  while #list > 0 do list[#list] = nil end
end)

case("table/push and pop at full capacity", 65536, function(count)
  local list = list_of(1 << math.floor(math.log(count, 2)))
  return function()
    for index = 1, count do
      table.insert(list, index)
      table.remove(list)
    end
  end
end)

plain("table/queue", 20000, function(count)
  local queue, head = list_of(count), 1
  for tail = count + 1, count * 20 do
    queue[tail], queue[head], head = tail, nil, head + 1
  end
end)

plain("table/short queue", 100000, function(count)
  local queue = {}
  for tail = 1, count do queue[tail], queue[tail - 5] = tail, nil end
end)

plain("table/queue with two ends", 50000, function(count)
  local queue = {}
  for index = 1, count do queue[index], queue[1 - index] = index, index end
  for index = count, 1, -1 do queue[index], queue[1 - index] = nil, nil end
end)

plain("table/filled backwards", 50000, function(count)
  local list = {}
  for index = count, 1, -1 do list[index] = #list end
end)

plain("table/filled with holes", 50000, function(count)
  local list = {}
  for start = 1, 3 do
    for index = start, count, 3 do list[index] = #list end
  end
end)

plain("table/filled at random", 50000, function(count)
  local list = {}
  for index = 1, count do list[index * 7919 % count + 1] = #list end
end)

case("table/last item set and cleared past holes", 50000, function(count)
  local list = list_of(count)
  for index = 2, count do list[index] = nil end
  return function()
    for _ = 1, count do
      list[count] = true
      list[count] = nil
    end
  end
end)

case("table/churn beside a long list", 50000, function(count)
  local list = list_of(count)
  return function()
    for index = 1, count do list[count * 2 + index], list[count * 2 + index - 1] = true, nil end
  end
end)

local kinds_of_key = {
  { "list", function(index) return index end },
  { "integers", function(index) return index * 1000 end },
  { "strings", function(index) return "key" .. index end },
}
for _, kind in ipairs(kinds_of_key) do
  local function on_set(name, work, growth)
    case("table/" .. name .. ", " .. kind[1], growth and 1000 or 20000, function(count)
      local set = set_of(count, kind[2])
      return function() work(set, count, kind[2]) end
    end, growth)
  end
  on_set("pairs with deletion", function(set) for key in pairs(set) do set[key] = nil end end)
  on_set("next with deletion", function(set)
    local key = next(set)
    while key do set[key], key = nil, next(set, key) end
  end)
  on_set("next(t) then delete", function(set) while next(set) do set[next(set)] = nil end end)
  -- A cleared key keeps its place, so each round passes the cleared ones again, as on the reference.
  on_set("the same, with the first key put back (quadratic)", function(set, count, key_of)
    for _ = 1, count do
      set[key_of(1)] = true
      set[next(set)] = nil
      set[next(set) or 0] = nil
    end
  end, "quadratic")
  on_set("insert and delete", function(set, count, key_of)
    for index = 1, count * 4 do set[key_of(index)], set[key_of(count + index)] = nil, true end
  end)
end

-- Keys that defeat simple hashes. The last have a word that foldhash's public constants cancel.
local chosen_keys = {
  { "multiples of 2^16", function(index) return index << 16 end },
  { "multiples of 2^32", function(index) return index << 32 end },
  { "multiples of 2^45", function(index) return index << 45 end },
  { "multiples of 2^16 - 1", function(index) return index * 0xffff end },
  { "multiples of a Fibonacci number", function(index) return index * 1836311903 end },
  { "floats close together", function(index) return 1 + index * 2 ^ -52 end },
  { "floats with few bits", function(index) return index * 2 ^ 100 end },
  { "long strings alike at both ends", function(index) return ("x"):rep(50) .. index .. ("x"):rep(50) end },
  { "strings against a fixed key", function(index) return string.pack("i8i8", index, 0x3f84d5b5b5470917) end },
}
for _, kind in ipairs(chosen_keys) do
  plain("keys/" .. kind[1], 10000, function(count) set_of(count, kind[2]) end)
  case("keys/" .. kind[1] .. ", as constants", 5000, function(count)
    local pieces = list_of(count, function(index) return ("x = %q"):format(kind[2](index)) end)
    local source = table.concat(pieces, "\n")
    return function() assert(load(source))() end
  end)
end

