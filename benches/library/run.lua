-- Runs one case and prints its checksum.
--
-- A topic is a file that gives `sizes` and `cases`. A case says how many rounds take the reference
-- about 80 ms at each size; one that has no use for a size has only `small`.

local USAGE = "usage: run.lua TOPIC.CASE small|large [SCALE]\n       run.lua --list\n"
local TOPICS = {
  "tables", "table_library", "strings", "patterns", "conversions",
  "calls", "metamethods", "numbers", "memory", "files", "loading",
}

package.path = (arg[0]:match("^.*[/\\]") or "./") .. "?.lua"

local function list()
  print("# Runs for `compare --check-output --runs`, in this folder. `run.lua --list` prints this file.")
  for _, topic in ipairs(TOPICS) do
    local lines = {}
    for name, case in pairs(require(topic).cases) do
      for _, size in ipairs { "small", "large" } do
        if case[size] then
          lines[#lines + 1] = ("%s.%s %s"):format(topic, name, size)
        end
      end
    end
    table.sort(lines)
    for _, line in ipairs(lines) do
      print(line .. ": run.lua " .. line)
    end
  end
end

local function find_topic(name)
  for _, topic in ipairs(TOPICS) do
    if topic == name then return require(topic) end
  end
end

if arg[1] == "--list" then return list() end

local topic_name, case_name = (arg[1] or ""):match("^(.-)%.(.*)$")
local size, scale = arg[2], tonumber(arg[3] or 1)
local topic = find_topic(topic_name)
local case = topic and topic.cases[case_name]
if not (case and topic.sizes[size] and case[size] and scale and scale > 0) then
  io.stderr:write(USAGE)
  os.exit(2)
end
print(case.run(topic.sizes[size], math.ceil(case[size] * scale)))
