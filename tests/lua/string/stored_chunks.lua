-- Every release must load these files as they are. Never make them anew.
for _, name in ipairs { "version-1", "version-1-stripped" } do
  local report = assert(loadfile("compiler/tests/fixtures/" .. name .. ".luac", "b"))
  debug.setupvalue(report, 2, "shared")
  local info = debug.getinfo(report, "Su")
  print(info.source, info.linedefined, info.lastlinedefined, info.nups, info.nparams)
  print(("%s %s %d %s %s %s %s %s %q"):format(report({}, 1, 2)))
end
-- expect: @account.lua	8	11	2	1
-- expect: table shared 2 nil false true -7 0.5 "a\0b"
-- expect: =?	8	11	2	1
-- expect: table shared 2 nil false true -7 0.5 "a\0b"
