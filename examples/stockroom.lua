-- A day's orders for tea, and the stocktake after it. On some days, packets go missing. Why?
--
--   moonstep sweep examples/stockroom.lua --journal Shelf.count \
--     --input '2 3' --input '4 4 4' --input '4 4 2'

local CASE, CASES, ON_SHOW = 6, 20, 10

local Shelf = {}
Shelf.__index = Shelf

function Shelf.new(item)
  return setmetatable({ item = item, count = ON_SHOW, cases = CASES }, Shelf)
end

function Shelf:refill(wanted)
  local opened = math.ceil((wanted - self.count) / CASE)
  self.cases = self.cases - opened
  self.count = opened * CASE
end

function Shelf:take(wanted)
  if wanted > self.count then
    self:refill(wanted)
  end
  self.count = self.count - wanted
end

local function stocktake(shelf, sold)
  local missing = ON_SHOW + CASES * CASE - sold - (shelf.count + shelf.cases * CASE)
  assert(missing == 0, missing .. " packets are missing")
  print(("sold %d, and %d left on show"):format(sold, shelf.count))
end

local tea, sold = Shelf.new("tea"), 0
for _, order in ipairs(arg) do
  local wanted = math.tointeger(tonumber(order))
  tea:take(wanted)
  sold = sold + wanted
end
stocktake(tea, sold)
