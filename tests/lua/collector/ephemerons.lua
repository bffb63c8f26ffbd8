local weak = { __mode = "k" }

-- A value that refers to its own key does not keep it.
local notes = setmetatable({}, weak)
local function annotate()
  local first, second = {}, {}
  notes[first], notes[second] = { first, second }, function() return first end
end
annotate()
collectgarbage()
print(next(notes)) -- expect: nil

-- A chain that zigzags between tables lives exactly as long as its head.
local links = { setmetatable({}, weak), setmetatable({}, weak), setmetatable({}, weak) }
local root = {}
local function build(length)
  local key = "end"
  for index = length, 1, -1 do
    local earlier = {}
    links[index % 3 + 1][earlier], key = { key }, earlier
  end
  root.head = key
end
local function follow()
  local key, length = root.head, 0
  while key ~= "end" do
    length = length + 1
    key = links[length % 3 + 1][key][1]
  end
  return length
end
build(200)
collectgarbage()
print(follow()) -- expect: 200
root.head = nil
collectgarbage()
print(next(links[1]), next(links[2]), (next(links[3]))) -- expect: nil	nil	nil

-- An ephemeron table that is reached only through another one is handled too.
local function nest() notes[root] = setmetatable({ [root] = { "inner" }, [{}] = "lost" }, weak) end
nest()
collectgarbage()
print(notes[root][root][1], next(notes[root], (next(notes[root])))) -- expect: inner	nil
