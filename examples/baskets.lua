-- Ada buys tea for 4 and Bob buys jam for 3, yet both are charged 7. Why?
--
--   moonstep debug examples/baskets.lua

local Basket = { items = {} }
Basket.__index = Basket

function Basket.new(owner)
  return setmetatable({ owner = owner }, Basket)
end

function Basket:add(name, price)
  table.insert(self.items, { name = name, price = price })
end

function Basket:total()
  local sum = 0
  for _, item in ipairs(self.items) do
    sum = sum + item.price
  end
  return sum
end

local ada, bob = Basket.new("Ada"), Basket.new("Bob")
ada:add("tea", 4)
bob:add("jam", 3)

for _, basket in ipairs({ ada, bob }) do
  local total = basket:total()
  print(basket.owner .. " pays " .. total)
end
