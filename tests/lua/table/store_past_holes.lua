local function with_callback(...)
  local arguments = table.pack(...)
  arguments[arguments.n] = "callback"
  return select("#", table.unpack(arguments))
end
print(with_callback(1, nil, nil)) -- expect: 3

local sparse = { 1, nil, 3 }
for key, value in pairs(sparse) do
  sparse[key] = nil
  sparse[key] = value * 10
end
print(sparse[3]) -- expect: 30
