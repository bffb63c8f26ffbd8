function work(passes, trap)
  local sum = 0
  for pass = 1, passes do
    sum = sum + pass
    if pass == trap then
      trapped = pass -- the dead line
    end
  end
  assert(sum == passes * (passes + 1) // 2)
end
