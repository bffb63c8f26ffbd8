-- Jumper finds paths across a map with obstacles.

local support = require "support"
local Grid = support.require("Jumper", "jumper.grid")
local Pathfinder = require "jumper.pathfinder"

local SIZE = 120
math.randomseed(42)
local map = {}
for y = 1, SIZE do
  map[y] = {}
  for x = 1, SIZE do map[y][x] = x > 1 and x < SIZE and math.random() < 0.25 and 1 or 0 end
end

local grid = Grid(map)
for _, algorithm in ipairs { "ASTAR", "DIJKSTRA", "JPS" } do
  local finder = Pathfinder(grid, algorithm, 0)
  for row = 1, SIZE, 50 do
    print(algorithm, finder:getPath(1, row, SIZE, SIZE + 1 - row):getLength())
  end
end
