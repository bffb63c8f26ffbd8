local format, values = ..., { select(2, ...) }
local special = { inf = math.huge, nan = 0 / 0, ["false"] = false, table = {} }
for index, text in ipairs(values) do
  local value = tonumber(text) or special[text]
  if value ~= nil then values[index] = value end
end

pcall(string.format, format, table.unpack(values))
for _, value in ipairs { math.mininteger, -0.0, 1e308, 5e-324, "text" } do
  pcall(string.format, format, value, value, value)
end

for _, value in ipairs { format, table.unpack(values) } do
  if type(value) ~= "table" and value == value then
    local read = assert(load("return " .. ("%q"):format(value)))()
    assert(read == value and math.type(read) == math.type(value), "%q does not read back")
  end
end
