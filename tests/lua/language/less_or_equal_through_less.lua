local ordered = { __lt = function(left, right) return left.rank < right.rank end }
local low, high = setmetatable({ rank = 1 }, ordered), setmetatable({ rank = 2 }, ordered)
print(low <= high, high <= low, low <= low, low >= high) -- expect: true	false	true	false
if not (high <= low) then print("negated") end -- expect: negated
