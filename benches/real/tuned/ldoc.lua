-- LDoc's command line documents Penlight, in a temporary folder.

local support = require "support"
local dir = require "pl.dir"

local folder = os.tmpname()
assert(os.remove(folder))
arg = { [0] = "/usr/bin/ldoc", "-q", "--testing", "-f", "markdown", "-d", folder, support.PENLIGHT }
dofile(arg[0])

local pages = dir.getallfiles(folder)
table.sort(pages)
for _, page in ipairs(pages) do
  print(page:sub(#folder + 2), support.digest(support.read(page)))
end
assert(dir.rmtree(folder))
