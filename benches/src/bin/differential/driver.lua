io.stdout:setvbuf("full")
local function log(line) io.write(line, "\n") end

-- Each program follows its length, and gets globals of its own. No program prints the bytes 0 and 1.
for length in io.lines() do
  local globals = {}
  for name, value in pairs(_G) do globals[name] = value end
  globals.print = log
  local program, message = load(io.read(tonumber(length)), "=program", "t", globals)
  local ending = "invalid"
  if program then
    local succeeded, value = pcall(program, 1, "two")
    ending = succeeded and "finished" or "failed"
    message = not succeeded and type(value) == "string" and value or ""
  end
  io.write(("\1%s %q\n\0"):format(ending, message))
  io.stdout:flush()
end
