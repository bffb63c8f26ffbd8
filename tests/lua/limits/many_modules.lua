-- skip under stress: it makes many keys
-- Looking for a function's name gives up before it has passed each key of each module.
local module = {}
for index = 1, 30000 do
  module["key" .. index] = index
  package.loaded["module" .. index] = module
end
print((debug.traceback("", 1):match("in main chunk"))) -- expect: in main chunk
print(pcall(string.rep)) -- expect: false	bad argument #1 to 'string.rep' (string expected, got no value)
