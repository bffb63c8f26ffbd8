-- Makes a corpus for each target from the project's tests. Run it from the project's root.

local function add(target, input)
  local hash = 0
  for index = 1, #input do hash = hash * 31 + input:byte(index) end
  local file <close> = assert(io.open(("fuzz/corpus/%s/%x"):format(target, hash), "wb"))
  assert(file:write(input))
end

local function each_file(pattern, action)
  local paths <close> = assert(io.popen("git ls-files '" .. pattern .. "'"))
  for path in paths:lines() do
    local file <close> = assert(io.open(path, "rb"))
    action(file:read("a"))
  end
end

-- Each script, and each paragraph of it, without the comments.
each_file("tests/lua/*.lua", function(script)
  script = script:gsub("%-%- [^\n]*", "")
  for part in (script:gsub("\n\n", "\n") .. "\n\n" .. script .. "\n\n"):gmatch("(.-)\n\n") do
    local main = #part < 3000 and load(part, "=seed")
    if main then
      add("source", part)
      add("binary_chunks", string.dump(main, #part % 2 == 0))
    end
  end
end)
each_file("compiler/tests/fixtures/*.luac", function(chunk) add("binary_chunks", chunk) end)

-- The literals of a line are the fields of an input.
for target, files in pairs { patterns = { "find", "g", "pattern" }, format = { "format" }, pack = { "pack" } } do
  for _, start in ipairs(files) do
    each_file("tests/lua/string/" .. start .. "*.lua", function(script)
      for line in script:gsub("%-%- [^\n]*", ""):gmatch("[^\n]+") do
        local fields = {}
        for literal in line:gmatch('%b""') do
          local read = load("return " .. literal)
          fields[#fields + 1] = read and read()
        end
        if target == "patterns" and #fields > 1 then fields[1], fields[2] = fields[2], fields[1] end
        for number in line:gsub('%b""', ""):gmatch("%-?%d[%w.]*") do fields[#fields + 1] = number end
        add(target, table.concat(fields, "\t"))
      end
    end)
  end
end

each_file("tests/dap/*.rs", function(tests)
  for command, arguments in tests:gmatch('"(%a+)",%s*json!%((%b{})') do
    arguments = arguments:gsub(':%s*[%a_][%w_.()%[%]]*', ": 1")
    local json = ('{"seq":1,"type":"request","command":"%s","arguments":%s}'):format(command, arguments)
    add("dap_frames", json)
    add("dap_frames", ("Content-Length: %d\r\n\r\n%s"):format(#json, json))
  end
end)

each_file("tests/debug.rs", function(tests)
  for command in tests:gmatch('["|] ?(%.%a[^"|\n]*)') do add("dot_commands", command) end
end)
