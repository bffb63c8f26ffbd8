local forwards, backwards = {}, {}
for index = 1, 100 do forwards[index], backwards[101 - index] = true, true end
print(#forwards, #backwards, #{}, #{ n = 1 }, #{ nil }, #{ [1] = 1, [2] = 2 })
-- expect: 100	100	0	0	0	2
for index = 100, 41, -1 do forwards[index] = nil end
print(#forwards) -- expect: 40

-- Programs lean on a list that ends in a value having that length, holes or not.
print(#{ 1, nil, 3 }, #{ nil, nil, 3 }, #table.pack(nil, 2), #{ table.unpack({}, 1, 5) })
-- expect: 3	3	2	0

-- Keys at every power of two lead a doubling search to the end of the integers.
local sparse = { [math.maxinteger] = true }
for power = 62, 0, -1 do sparse[1 << power] = true end
local border = #sparse
print(sparse[border], border == math.maxinteger or sparse[border + 1] == nil) -- expect: true	true
