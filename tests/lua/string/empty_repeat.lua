-- The reference would loop this many times to make nothing.
print(#(""):rep(math.maxinteger), #(""):rep(math.maxinteger, "")) -- expect: 0	0
