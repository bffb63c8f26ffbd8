-- What the drivers share: their inputs, and a cheap summary of their output.

local support = {}

support.PENLIGHT = "/usr/share/lua/5.1/pl"

function support.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

-- The folder of a checked-out repository.
function support.checkout(name)
  return assert(os.getenv("LUA_PROGRAMS"), "LUA_PROGRAMS is not set: see README.md") .. "/" .. name
end

-- Loads `module` from `folder` of the checkouts.
function support.require(folder, module)
  package.path = support.checkout(folder) .. "/?.lua;" .. package.path
  return (require(module))
end

-- A JSON or XML file of iso-codes.
function support.iso_codes(standard, format)
  local folder = format == "json" and "/usr/share/iso-codes/json" or "/usr/share/xml/iso-codes"
  return support.read(("%s/iso_%s.%s"):format(folder, standard, format))
end

-- The records of an iso-codes standard. Rewriting them as Lua keeps a JSON parser out of the timing.
function support.records(standard)
  local source = support.iso_codes(standard, "json"):match("%[(.*)%]")
  return assert(load("return {" .. source:gsub('"([%w_]+)":', "%1 =") .. "}"))()
end

-- The length and a hash of `text`.
function support.digest(text)
  local hash, padded = 0, text .. ("\0"):rep(32)
  for position = 1, #text, 32 do
    local first, second, third, fourth = string.unpack("<i8i8i8i8", padded, position)
    hash = (((hash * 31 + first) * 31 + second) * 31 + third) * 31 + fourth
    hash = hash ~ hash >> 29
  end
  return ("%d bytes, %016x"):format(#text, hash)
end

return support
