local yield = coroutine.yield
local run = coroutine.wrap(function()
  print(pcall(function() return yield("one") end))
  print(pcall(function() error(yield("two"), 0) end))
  print(pcall(pcall, yield, "three"))
  print(xpcall(function()
    pcall(function() yield("four") error("inner") end)
    error(yield("five"), 0)
  end, string.upper))
  return "end"
end)
print(run()) -- expect: one
print(run("a"))
-- expect: true	a
-- expect: two
print(run("b"))
-- expect: false	b
-- expect: three
print(run("c"))
-- expect: true	true	c
-- expect: four
print(run()) -- expect: five
print(run("e"))
-- expect: false	E
-- expect: end

-- An error in a coroutine does not reach the resumer's handler.
print(xpcall(coroutine.resume, string.upper, coroutine.create(error), "quiet"))
-- expect: true	false	quiet
