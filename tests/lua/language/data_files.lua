-- skip under stress: it makes many tables
-- A large main chunk has its constant constructors packed. In a function they never are, so the two
-- must agree on the tables that they make and the lines that they pass.

math.randomseed(7)
local function pick(choices) return choices[math.random(#choices)] end

local LITERALS = {
  "true", "false", "0", "-1", "255", "256", "0x7fffffffffffffff", "0x8000000000000000", "1.5",
  "0.0", "1e300", "0.1", "1 + 2", "''", "'word'", "[[\nline\n]]", "'" .. ("long"):rep(11) .. "'",
}
local RARE = { "nil", "...", "(...)", "type(1)", "-0.0", "1 / 0", "outer" }
local KEYS = { "a", "b", "c", "['d e']", "[true]", "['" .. ("key"):rep(14) .. "']" }
local NUMBER_KEYS = { "[1]", "[2]", "[50]", "[51]", "[1.5]", "[2.0]", "[-1]", "[\n3\n]" }
local GAPS = { "", "", " ", "\n", "\n\n" }

local function constructor(depth, oddness)
  local length = pick(depth == 1 and { 0, 3, 49, 50, 51, 100, 170, 620 } or { 0, 1, 2, 5, 9 })
  local keyed, items = pick { 0, 0, 0.3, 1 }, {}
  for index = 1, length do
    local value = math.random() < oddness and pick(RARE)
      or depth < 4 and math.random(4) == 1 and constructor(depth + 1, oddness)
      or pick(LITERALS)
    local key = math.random() < keyed and pick(math.random() < 5 * oddness and NUMBER_KEYS or KEYS)
    items[index] = pick(GAPS) .. (key and key .. " =" .. pick(GAPS) or "") .. value .. pick(GAPS)
  end
  return pick(GAPS) .. "{ " .. table.concat(items, ", ") .. (length > 0 and pick { "", "," } or "") .. "}"
end

local function shown(value)
  if type(value) ~= "table" then return ("%q"):format(value) end
  local entries = {}
  for key, item in pairs(value) do entries[#entries + 1] = shown(key) .. "=" .. shown(item) end
  table.sort(entries)
  return #value .. "{" .. table.concat(entries, ",") .. "}"
end

local function describe(chunk)
  local lines, active = {}, {}
  debug.sethook(function(_, line)
    local running = debug.getinfo(2, "fl")
    if running.func == chunk then lines[#lines + 1] = line == running.currentline and line end
  end, "l")
  local value = chunk("x", "y")
  debug.sethook()
  for line in pairs(debug.getinfo(chunk, "L").activelines) do active[#active + 1] = line end
  table.sort(active)
  return shown(value), table.concat(lines, " "), table.concat(active, " "), shown(chunk("x", "y"))
end

local FILLER = "local outer = #{" .. ("0,"):rep(17000) .. "} "
for _, oddness in ipairs { 0, 0.003, 0.05 } do
  local statements = {}
  for index = 1, 25 do statements[index] = "all[" .. index .. "] =" .. constructor(1, oddness) end
  local source = FILLER .. "local all = {} " .. table.concat(statements, " ") .. " return all"
  local main = assert(load(source))
  local packed = { describe(main) }
  local plain = { describe(assert(load("return function(...) " .. source .. " end"))()) }
  local stripped = load(string.dump(main, true))
  print(packed[1] == plain[1], packed[2] == plain[2], packed[3] == plain[3], packed[4] == plain[1],
    shown(stripped("x", "y")) == plain[1])
end
-- expect: true	true	true	true	true
-- expect: true	true	true	true	true
-- expect: true	true	true	true	true

-- A hook cannot reach the loop's state, and a collection keeps the unfinished tables.
local chunk = assert(load(FILLER .. "return {\n{ 1,\n{ 2,\n3 }, 4, 5 },\n6, 7 }"))
debug.sethook(function(_, line)
  if line >= 2 and line <= 4 and debug.getinfo(2, "f").func == chunk then
    assert(type(select(2, debug.getlocal(2, 2))) == "table")
    for slot = 3, 20 do assert(not debug.setlocal(2, slot, 1 << 40)) end
    collectgarbage()
  end
end, "l")
local value = chunk()
debug.sethook()
print(shown(value)) -- expect: 3{1=4{1=1,2=2{1=2,2=3},3=4,4=5},2=6,3=7}
