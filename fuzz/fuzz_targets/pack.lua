local format, data = ...
local values = { select(2, ...) }
for index, text in ipairs(values) do values[index] = tonumber(text) or text end

local function check(is_packed, packed)
  if not is_packed then return end
  local is_sized, size = pcall(string.packsize, format)
  assert(not is_sized or size == #packed, "packsize differs")
  local unpacked = { string.unpack(format, packed) }
  assert(table.remove(unpacked) == #packed + 1, "unpack stops elsewhere")
  assert(string.pack(format, table.unpack(unpacked)) == packed, "packing again differs")
end

check(pcall(string.pack, format, table.unpack(values)))
check(pcall(string.pack, format, select(2, pcall(string.unpack, format, data or ""))))
pcall(string.unpack, format, data or "", values[2])
