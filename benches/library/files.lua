-- The `io` and `os` libraries. A size counts lines.

local cases = {}

local LINE = "1042 17.25 -3 88000\n"

-- Calls `use` on the path of a file of `size` lines, `rounds` times, and sums what it gives.
local function with_file(size, rounds, use)
  local path, total = os.tmpname(), 0
  assert(assert(io.open(path, "wb")):write(LINE:rep(size))):close()
  for _ = 1, rounds do total = total + use(path) end
  assert(os.remove(path))
  return total
end

local function read_pieces(format, size, rounds)
  return with_file(size, rounds, function(path)
    local file <close> = assert(io.open(path, "rb"))
    local count = 0
    while file:read(format) do count = count + 1 end
    return count
  end)
end

local function write_pairs(first, second, size, rounds)
  local file <close> = assert(io.tmpfile())
  local total = 0
  for _ = 1, rounds do
    for _ = 1, size do file:write(first, " ", second, "\n") end
    total = total + file:seek()
    file:seek("set")
  end
  return total
end

cases.write_strings = { small = 22000, large = 6, run = function(size, rounds)
  return write_pairs("harbor", "street", size, rounds)
end }

cases.write_numbers = { small = 18000, large = 3, run = function(size, rounds)
  return write_pairs(1042, 17.25, size, rounds)
end }

cases.lines = { small = 12000, large = 6, run = function(size, rounds)
  return with_file(size, rounds, function(path)
    local bytes = 0
    for line in io.lines(path) do bytes = bytes + #line end
    return bytes
  end)
end }

cases.read_line = { small = 14000, large = 7, run = function(size, rounds)
  return read_pieces("l", size, rounds)
end }

cases.read_number = { small = 8400, large = 2, run = function(size, rounds)
  return read_pieces("n", size, rounds)
end }

cases.read_count = { small = 8700, large = 2, run = function(size, rounds)
  return read_pieces(4, size, rounds)
end }

cases.read_all = { small = 13000, large = 68, run = function(size, rounds)
  return with_file(size, rounds, function(path)
    local file <close> = assert(io.open(path, "rb"))
    return #file:read("a")
  end)
end }

cases.print = { small = 130000, run = function(_, rounds)
  for round = 1, rounds do print("line", round) end
  return rounds
end }

cases.write_to_output = { small = 480000, run = function(_, rounds)
  for round = 1, rounds do io.write("line ", round, "\n") end
  return rounds
end }

cases.clock = { small = 140000, run = function(_, rounds)
  local start, total = os.clock(), 0
  for _ = 1, rounds do
    if os.clock() >= start then total = total + 1 end
  end
  return total
end }

cases.getenv = { small = 1000000, run = function(_, rounds)
  local names, total = { "PATH", "NO_SUCH_VARIABLE" }, 0
  for round = 1, rounds do
    if os.getenv(names[round % 2 + 1]) then total = total + 1 end
  end
  return total
end }

cases.warn_while_off = { small = 2400000, run = function(_, rounds)
  for _ = 1, rounds do warn("this is ", "deprecated") end
  return rounds
end }

cases.time = { small = 3900000, run = function(_, rounds)
  local total = 0
  for _ = 1, rounds do
    if os.time() > 0 then total = total + 1 end
  end
  return total
end }

cases.time_of_date = { small = 25000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do
    total = total + os.time { year = 2020, month = round % 12 + 1, day = round % 28 + 1 }
  end
  return total
end }

cases.date_text = { small = 140000, run = function(_, rounds)
  local text
  for round = 1, rounds do text = os.date("%Y-%m-%d %H:%M:%S", 1600000000 + round * 61) end
  return text
end }

cases.date_table = { small = 260000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do total = total + os.date("!*t", 1600000000 + round * 61).hour end
  return total
end }

return { sizes = { small = 8, large = 100000 }, cases = cases }
