-- luacheck's command line lints Penlight.

local support = require "support"

-- It exits with 1 when it has warnings, as it has here.
local exit = os.exit
function os.exit(status) exit(status == 1) end

arg = { [0] = "luacheck", "--no-config", "--no-color", "--std", "lua54", support.PENLIGHT }
require "luacheck.main"
