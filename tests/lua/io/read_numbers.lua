-- Prints the number at the start of the text, and what reading it left behind.
local function show(text)
  local file <close> = assert(io.tmpfile())
  file:write(text):seek("set")
  print(file:read("n"), "[" .. file:read("a") .. "]")
end

show(" \n\t42 next") -- expect: 42	[ next]
show("-0x1Fg") -- expect: -31	[g]
show("+.5e1,") -- expect: 5.0	[,]
show("3.") -- expect: 3.0	[]
show("0x.8p1") -- expect: 1.0	[]
show("1e5e5") -- expect: 100000.0	[e5]
show("9223372036854775808") -- expect: 9.2233720368548e+18	[]
show("1e+x") -- expect: nil	[x]
show("-.e1") -- expect: nil	[e1]
show("0xp1") -- expect: nil	[p1]
show("inf") -- expect: nil	[inf]
show("") -- expect: nil	[]
show(("0"):rep(199) .. "7") -- expect: 7	[]
show(("0"):rep(200) .. "78") -- expect: nil	[78]
show((" "):rep(500) .. "1") -- expect: 1	[]

-- Numerals that lie across the ends of buffers.
local file <close> = assert(io.tmpfile())
for number = 1, 10000 do file:write((" "):rep(number % 40 + 1), number, ".5") end
file:seek("set")
local sum = 0
for number in file:lines("n") do sum = sum + number end
print(sum) -- expect: 50010000.0
