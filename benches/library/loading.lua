-- Compiling and loading chunks. A size counts functions or records.

local cases = {}

local FUNCTION = [[
-- Sums the orders of one customer.
function module.report_NUMBER(orders, customer)
  local total, names = 0, {}
  for index, order in ipairs(orders) do
    if order.customer == customer and not order.cancelled then
      total = total + order.price * (order.count or 1) - NUMBER
      names[#names + 1] = ("%d: %s"):format(index, order.name)
    elseif order.price < 0 then
      error("order " .. index .. " has a negative price")
    end
  end
  table.sort(names, function(left, right) return #left < #right end)
  return { total = total, names = names, id = NUMBER }
end
]]
local RECORD = '{ id = NUMBER, name = "item NUMBER", price = NUMBER.25, tags = { "new", "red" } },\n'

local function numbered(template, count)
  local pieces = {}
  for index = 1, count do pieces[index] = template:gsub("NUMBER", tostring(index)) end
  return table.concat(pieces)
end

local function program(size)
  return "local module = {}\n" .. numbered(FUNCTION, size) .. "return module.report_1({}).id"
end

local function load_and_run(chunk, rounds)
  local total = 0
  for _ = 1, rounds do total = total + assert(load(chunk, "=chunk"))() end
  return total
end

cases.expressions = { small = 56000, run = function(_, rounds)
  local environment, total = { x = 3 }, 0
  for round = 1, rounds do
    total = total + assert(load("return x * " .. round .. " + 1", "=formula", "t", environment))()
  end
  return total
end }

cases.code = { small = 7200, large = 3, run = function(size, rounds)
  return load_and_run(program(size), rounds)
end }

cases.data = { small = 29000, large = 22, run = function(size, rounds)
  return load_and_run("return #{\n" .. numbered(RECORD, size) .. "}", rounds)
end }

cases.huge_data = { small = 1, run = function(_, rounds)
  return load_and_run("return #{\n" .. numbered(RECORD, 200000) .. "}", rounds)
end }

cases.huge_list = { small = 1, run = function(_, rounds)
  return load_and_run("return #{\n" .. (numbered("NUMBER, ", 300) .. "\n"):rep(5000) .. "}", rounds)
end }

cases.huge_statements = { small = 1, run = function(_, rounds)
  local statements = numbered("all[NUMBER] = " .. RECORD:sub(1, -3) .. "\n", 100000)
  return load_and_run("local all = {}\n" .. statements .. "return #all", rounds)
end }

cases.binary = { small = 37000, large = 11, run = function(size, rounds)
  return load_and_run(string.dump(assert(load(program(size), "=chunk"))), rounds)
end }

cases.dump = { small = 36000, large = 13, run = function(size, rounds)
  local chunk, dumped = assert(load(program(size), "=chunk")), nil
  for _ = 1, rounds do dumped = string.dump(chunk) end
  return load_and_run(dumped, 1)
end }

cases.require_loaded = { small = 2100000, run = function(_, rounds)
  local total = 0
  for _ = 1, rounds do total = total + require("math").pi end
  return total
end }

return { sizes = { small = 1, large = 2000 }, cases = cases }
