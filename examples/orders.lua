-- Crashes far from its bug. To go back from the one to the other:
--
--   moonstep debug examples/orders.lua

local rates = { SPRING = 0.9, STAFF = 0.5 }

local function discounted(price, code)
  if rates[code] then
    return price * rates[code]
  end
end

local function apply_coupons(orders)
  for _, order in ipairs(orders) do
    if order.coupon then
      order.price = discounted(order.price, order.coupon)
    end
  end
end

local function total(orders)
  local sum = 0
  for _, order in ipairs(orders) do
    sum = sum + order.price * order.count
  end
  return sum
end

local orders = {
  { item = "tea", price = 4, count = 2, coupon = "SPRING" },
  { item = "jam", price = 3, count = 1, coupon = "Staff" },
  { item = "rye", price = 2, count = 5, coupon = "STAFF" },
}

apply_coupons(orders)
print("adding up " .. #orders .. " orders")
print(total(orders))
