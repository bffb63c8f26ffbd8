-- Methods and allocation: inserts into a persistent search tree, which copies a path each time.
local Empty, Node = {}, {}
Node.__index = Node

local function node(key, left, right)
  return setmetatable({ key = key, left = left, right = right }, Node)
end

function Empty:with(key) return node(key, self, self) end
function Empty:size() return 0 end

function Node:with(key)
  if key < self.key then return node(self.key, self.left:with(key), self.right) end
  if key > self.key then return node(self.key, self.left, self.right:with(key)) end
  return self
end

function Node:size() return self.left:size() + 1 + self.right:size() end

local tree, state = Empty, 1
for _ = 1, 60000 do
  state = state * 48271 % 2147483647
  tree = tree:with(state % 100000)
end

print(tree:size())
