-- Float arithmetic on arrays: heat spreads over a plate from one hot edge.
local size, steps = 120, 700

local function plate()
  local rows = {}
  for y = 1, size do
    local row = {}
    for x = 1, size do row[x] = y == 1 and 100.0 or 0.0 end
    rows[y] = row
  end
  return rows
end

local now, later = plate(), plate()
for _ = 1, steps do
  for y = 2, size - 1 do
    local above, row, below, result = now[y - 1], now[y], now[y + 1], later[y]
    for x = 2, size - 1 do
      result[x] = row[x] + 0.2 * (above[x] + below[x] + row[x - 1] + row[x + 1] - 4.0 * row[x])
    end
  end
  now, later = later, now
end

print(string.format("%.6f", now[10][60]))
