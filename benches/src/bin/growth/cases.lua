-- A case's function takes a size, does its set-up, and returns the work to be timed.
local cases = {}

local function case(name, size, prepare, growth)
  cases[#cases + 1] = name
  cases[name] = { size = size, prepare = prepare, growth = growth or "linear" }
end

-- A case with no set-up.
local function plain(name, size, work, growth)
  case(name, size, function(count) return function() work(count) end end, growth)
end

local function list_of(count, make)
  local list = {}
  for index = 1, count do list[index] = make and make(index) or index end
  return list
end

local function set_of(count, make_key)
  local set = {}
  for index = 1, count do set[make_key(index)] = index end
  return set
end

local function main(name, size)
  if not name then
    for _, name in ipairs(cases) do print(name, cases[name].size, cases[name].growth) end
    return
  end
  local work = cases[name].prepare(math.tointeger(size))
  local start = os.clock()
  work()
  print(os.clock() - start)
end

