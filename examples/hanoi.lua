-- The towers of Hanoi, as a recursive generator. Try `.step`, `.next` and `.out` at the yield.
--
--   moonstep debug -c '.break 10' -c .continue examples/hanoi.lua

local function solve(disks, from, to, spare)
  if disks == 0 then
    return
  end
  solve(disks - 1, from, spare, to)
  coroutine.yield(disks, from, to)
  solve(disks - 1, spare, to, from)
end

local function moves(disks)
  return coroutine.wrap(function()
    solve(disks, "left", "right", "middle")
  end)
end

for disk, from, to in moves(3) do
  print(string.format("move disk %d from %s to %s", disk, from, to))
end
