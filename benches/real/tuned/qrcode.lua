-- luaqrcode makes QR codes of growing size.

local support = require "support"
local encoder = support.require("luaqrcode", "qrencode")

for count = 1, 12 do
  local succeeded, matrix = encoder.qrcode(("https://example.org/ticket/" .. count):rep(count))
  assert(succeeded, matrix)
  for index, column in ipairs(matrix) do matrix[index] = table.concat(column) end
  print(support.digest(table.concat(matrix)))
end
