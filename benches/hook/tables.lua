-- Each pass makes a record, adds a key to it, and reads and writes fields and list items.
function work(passes, trap)
  local recent, totals = {}, { sum = 0 }
  for pass = 1, passes do
    local slot = pass % 1000 + 1
    local record = { value = pass, slot = slot }
    record.double = record.value * 2
    recent[slot] = record
    totals.sum = totals.sum + recent[slot].double
    if pass == trap then
      trapped = pass -- the dead line
    end
  end
  assert(totals.sum == passes * (passes + 1))
end
