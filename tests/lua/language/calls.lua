local function three(a, b, c) return a, b, c end
print(three(1)) -- expect: 1	nil	nil
print(three(1, 2, 3, 4)) -- expect: 1	2	3
print(type "text", type [[long]], type {}) -- expect: string	string	table
print(select("#", (function() end)()), select("#", (function() return end)()), (function() end)())
-- expect: 0	0

local bank = { accounts = { balance = 10 } }
function bank.accounts:add(amount) self.balance = self.balance + amount; return self end
function bank.accounts.peek(account) return account.balance end
print(bank.accounts:add(5):add(1):peek()) -- expect: 16

local evaluations = 0
local function receiver() evaluations = evaluations + 1; return bank.accounts end
print(receiver():peek(), evaluations, ("text"):upper()) -- expect: 16	1	TEXT

-- Missing arguments are nil even where an earlier call left values.
three("stale", "stale", "stale")
print(three()) -- expect: nil	nil	nil

local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
print(fibonacci(15)) -- expect: 610
