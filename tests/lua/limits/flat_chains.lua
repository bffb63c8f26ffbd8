-- skip under stress: its chunks have 100,000 operations each
local function run(start, link, finish, ...)
  return assert(load("local x = ... " .. start .. link:rep(100000) .. finish))(...)
end
local loop = {}
loop.next = loop
function loop:same() return self end
print(run("return x", " + x", "", 1)) -- expect: 100001
print(run("return x", ".next", "", loop) == loop, run("return x", ":same()", "", loop) == loop)
-- expect: true	true
print(run("", "x = x + 1 ", "return x", 0), #run("return {", "x, ", "}", 1)) -- expect: 100000	100000

-- Jumps reach over long bodies, both ways.
print(run("while x < 150000 do ", "x = x + 1 ", "end return x", 0)) -- expect: 200000
print(load("local x = ... return x" .. (" or x"):rep(5000) .. " or 'last'")(false)) -- expect: last
print(load("local x = ... if x then " .. ("elseif x then "):rep(5000) .. "else return 'last' end")(false))
-- expect: last
