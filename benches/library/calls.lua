-- Varargs, closures, errors and coroutines. A size counts arguments, frames or coroutines.

local inputs = require "inputs"
local cases = {}

local function call_with_many(callee, size, rounds)
  local function repeat_call(...)
    local total = 0
    for _ = 1, rounds do total = total + callee(...) end
    return total
  end
  return repeat_call(table.unpack(inputs.sequence(size)))
end

-- Calls `action` from `depth` frames down.
local function descend(depth, action, argument)
  if depth == 0 then return action(argument) end
  return (descend(depth - 1, action, argument))
end

cases.type = { small = 1400000, run = function(_, rounds)
  local values, total = { 1, "text", {}, print, 2.5, true }, 0
  for round = 1, rounds do
    local value = values[round % 7]
    if type(value) == "table" then
      total = total + 1
    elseif type(value) == "string" then
      total = total + 2
    end
  end
  return total
end }

cases.assert = { small = 3100000, run = function(_, rounds)
  local total = 0
  for round = 1, rounds do
    assert(round > 0, "a round is positive")
    total = total + assert(round)
  end
  return total
end }

cases.select = { small = 550000, large = 14000, run = function(size, rounds)
  return call_with_many(function(...)
    local sum = 0
    for index = 1, select("#", ...) do sum = sum + select(index, ...) end
    return sum
  end, size, rounds)
end }

cases.varargs_to_table = { small = 630000, large = 130000, run = function(size, rounds)
  return call_with_many(function(...) return #{ ... } end, size, rounds)
end }

cases.varargs_forwarded = { small = 1500000, large = 260000, run = function(size, rounds)
  local function add(first, second) return first + second end
  local function identity(...) return ... end
  return call_with_many(function(...) return add(identity(...)) end, size, rounds)
end }

cases.recursion = { small = 770000, large = 38000, run = function(size, rounds)
  local total = 0
  local function double(value) return value * 2 end
  for round = 1, rounds do total = total + descend(size, double, round) end
  return total
end }

cases.upvalues = { small = 3200000, run = function(_, rounds)
  local count, sum = 0, 0
  local function record(value) count, sum = count + 1, sum + value end
  for round = 1, rounds do record(round) end
  return count, sum
end }

cases.closure_iterator = { small = 360000, large = 32000, run = function(size, rounds)
  local function values(list)
    local index = 0
    return function()
      index = index + 1
      return list[index]
    end
  end
  local list, total = inputs.sequence(size), 0
  for _ = 1, rounds do
    for value in values(list) do total = total + value end
  end
  return total
end }

cases.pcall = { small = 2000000, run = function(_, rounds)
  local total = 0
  local function add(left, right) return left + right end
  for round = 1, rounds do
    local succeeded, sum = pcall(add, total, round)
    if succeeded then total = sum end
  end
  return total
end }

cases.error_message = { small = 120000, large = 18000, run = function(size, rounds)
  local failures = 0
  local function fail(reason) error("cannot go on: " .. reason) end
  for _ = 1, rounds do
    if not pcall(descend, size, fail, "no input") then failures = failures + 1 end
  end
  return failures
end }

cases.error_object = { small = 330000, run = function(_, rounds)
  local total = 0
  local function fail(code) error({ code = code }) end
  for round = 1, rounds do
    local _, problem = pcall(fail, round)
    total = total + problem.code
  end
  return total
end }

cases.error_from_operator = { small = 120000, run = function(_, rounds)
  local failures = 0
  local function city(person) return person.address.city end
  for _ = 1, rounds do
    if not pcall(city, cases) then failures = failures + 1 end
  end
  return failures
end }

cases.xpcall_traceback = { small = 1800, large = 630, run = function(size, rounds)
  local traced = 0
  for _ = 1, rounds do
    local _, report = xpcall(descend, debug.traceback, size, error, "no input")
    if report:find("stack traceback", 1, true) then traced = traced + 1 end
  end
  return traced
end }

cases.getinfo = { small = 160000, run = function(_, rounds)
  local total = 0
  local function callers_line() return debug.getinfo(2, "Sl").currentline end
  for _ = 1, rounds do total = total + callers_line() end
  return total
end }

cases.coroutine_create = { small = 350000, run = function(_, rounds)
  local total = 0
  local function double(value) return value * 2 end
  for round = 1, rounds do
    local _, result = coroutine.resume(coroutine.create(double), round)
    total = total + result
  end
  return total
end }

cases.coroutine_switch = { small = 520000, large = 500000, run = function(size, rounds)
  local tasks, total = {}, 0
  for index = 1, size do
    tasks[index] = coroutine.create(function(value)
      while true do value = coroutine.yield(value + index) end
    end)
  end
  for round = 1, rounds do
    local task = tasks[round % size + 1]
    if coroutine.status(task) == "suspended" then
      local _, value = coroutine.resume(task, round)
      total = total + value
    end
  end
  return total
end }

cases.coroutine_wrap = { small = 110000, large = 7000, run = function(size, rounds)
  local total = 0
  local function count()
    for index = 1, size do coroutine.yield(index) end
  end
  for _ = 1, rounds do
    for value in coroutine.wrap(count) do total = total + value end
  end
  return total
end }

cases.yield_across_pcall = { small = 450000, run = function(_, rounds)
  local step, total = coroutine.wrap(function()
    for round = 1, rounds do pcall(descend, 1, coroutine.yield, round) end
  end), 0
  for _ = 1, rounds do total = total + step() end
  return total
end }

return { sizes = { small = 3, large = 100 }, cases = cases }
