local main, is_main = coroutine.running()
print(is_main, coroutine.status(main), coroutine.isyieldable()) -- expect: true	running	false

local outer
outer = coroutine.create(function()
  print(coroutine.status(outer), coroutine.running() == outer, select(2, coroutine.running()), coroutine.isyieldable())
  print(coroutine.resume(outer))
  print(pcall(coroutine.close, outer))
  coroutine.wrap(function()
    print(coroutine.status(outer), coroutine.status(main), coroutine.isyieldable(main))
    print(coroutine.resume(outer))
    print(coroutine.resume(main))
    print(pcall(coroutine.close, outer))
  end)()
  coroutine.yield()
  error("failed", 0)
end)
print(coroutine.status(outer), coroutine.isyieldable(outer)) -- expect: suspended	true
coroutine.resume(outer)
-- expect: running	true	false	true
-- expect: false	cannot resume non-suspended coroutine
-- expect: false	cannot close a running coroutine
-- expect: normal	normal	false
-- expect: false	cannot resume non-suspended coroutine
-- expect: false	cannot resume non-suspended coroutine
-- expect: false	cannot close a normal coroutine
print(coroutine.status(outer), coroutine.resume(outer)) -- expect: suspended	false	failed
print(coroutine.status(outer), coroutine.resume(outer))
-- expect: dead	false	cannot resume dead coroutine
