local function counter()
  local count, step = 0, 1
  return function() count = count + step; return count end, function() return count end
end
local advance, look = counter()
local other = counter()

print(debug.getupvalue(advance, 2)) -- expect: step	1
print(select("#", debug.getupvalue(advance, 3)), select("#", debug.setupvalue(advance, 0, 1))) -- expect: 0	0
print(debug.setupvalue(advance, 1, 40), advance(), look()) -- expect: count	41	41

-- An identity is a light userdata, which can be a key.
local id = debug.upvalueid(advance, 1)
print(type(id), id == debug.upvalueid(look, 1), id == debug.upvalueid(other, 1)) -- expect: userdata	true	false
print(({ [id] = "found" })[debug.upvalueid(look, 1)], debug.upvalueid(look, 2)) -- expect: found	nil
print(tostring(id) == ("userdata: %p"):format(id), io.type(id)) -- expect: true	nil
print(pcall(debug.setuservalue, id, 1)) -- expect: false	bad argument #1 to 'debug.setuservalue' (userdata expected, got light userdata)
local words = ("a b"):gmatch("%a")
print(debug.upvalueid(words, 1) == debug.upvalueid(words, 2), debug.getupvalue(words, 1)) -- expect: false		a b

-- An old closure keeps the young variable that it has been joined to.
collectgarbage()
do
  local young = { 7 }
  debug.upvaluejoin(look, 1, function() return young end, 1)
end
collectgarbage("step")
print(look()[1], advance()) -- expect: 7	42

print(pcall(debug.upvaluejoin, look, 2, advance, 1)) -- expect: false	bad argument #2 to 'debug.upvaluejoin' (invalid upvalue index)
print(pcall(debug.upvaluejoin, look, 1, words, 1)) -- expect: false	bad argument #3 to 'debug.upvaluejoin' (Lua function expected)
