local nan = 0 / 0
print(1 == 1.0, 0.0 == -0.0, "1" == 1, nil == false, {} == {}, print == print)
-- expect: true	true	false	false	false	true
print(nan == nan, nan ~= nan, nan < 1, nan <= 1, nan > 1, nan >= 1)
-- expect: false	true	false	false	false	false
print(not (nan < 1), not (nan >= 1.5), not (1 <= nan)) -- expect: true	true	true

-- Strings are ordered by their bytes.
print("a" < "b", "a" < "B", "" < "a", "a" < "aa", "10" < "9", "a" <= "a")
-- expect: true	false	true	true	true	true
print("a\0b" < "a\0c", "a" < "a\0", "\200" > "z") -- expect: true	true	true

local long = ("x"):rep(500)
print(long .. "y" == long .. "y", long .. "y" == long .. "z", long .. "y" < long .. "z")
-- expect: true	false	true
print(({ [long .. "y"] = "found" })[long .. "y"]) -- expect: found
