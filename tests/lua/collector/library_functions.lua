-- A library function stays in a weak table when nothing else has it.
local values, keys = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" })
local function take(owner, name)
  values[name], keys[owner[name]], owner[name] = owner[name], name, nil
end
take(os, "difftime")
take(_G, "ipairs")
take(getmetatable(""), "__unm")
take(getmetatable(io.stdout), "__tostring")
take(getmetatable(io.stdout).__index, "seek")
collectgarbage()
local count = 0
for key, name in pairs(keys) do count = count + (values[name] == key and 1 or 0) end
print(count) -- expect: 5
