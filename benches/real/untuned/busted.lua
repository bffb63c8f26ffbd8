-- busted runs lustache's specification.

local support = require "support"

local folder = support.checkout("lustache")
arg = { [0] = "busted", "-o", "TAP", "--repeat", "8", "-m", folder .. "/src/?.lua", folder .. "/spec" }
require("busted.runner") { standalone = false }
