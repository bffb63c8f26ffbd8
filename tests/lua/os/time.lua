-- Prints the fields as `os.time` leaves them.
local function normalise(date)
  os.time(date)
  print(date.year, date.month, date.day, date.hour, date.min, date.sec, date.wday, date.yday)
end

normalise { year = 2024, month = 2, day = 30 } -- expect: 2024	3	1	12	0	0	6	61
normalise { year = 2023, month = 14, day = 0, hour = 25, min = -1, sec = 61 }
-- expect: 2024	2	1	1	0	1	5	32
normalise { year = 2000, month = -11, day = 1 } -- expect: 1999	1	1	12	0	0	6	1
normalise { year = "1900", month = 2.0, day = 29 } -- expect: 1900	3	1	12	0	0	5	60
normalise { year = 123456, month = 1, day = 1 } -- expect: 123456	1	1	12	0	0	3	1
normalise(setmetatable({ day = 9 }, { __index = { year = 2010, month = 1 } }))
-- expect: 2010	1	9	12	0	0	7	9

print(os.time(os.date("*t", 1234567890)), math.type(os.time())) -- expect: 1234567890	integer
print(os.difftime(os.time { year = 2001, month = 1, day = 2 }, os.time { year = 2001, month = 1, day = 1 }))
-- expect: 86400.0

print(pcall(os.time, { year = 2000, month = 1 }))
-- expect: false	field 'day' missing in date table
print(pcall(os.time, { year = 2000, month = 1.5, day = 1 }))
-- expect: false	field 'month' is not an integer
print(pcall(os.time, { year = 1 << 40, month = 1, day = 1 }))
-- expect: false	field 'year' is out-of-bound
print(pcall(os.time, { year = (1 << 31) + 1899, month = 13, day = 2 }))
-- expect: false	time result cannot be represented in this installation
print(pcall(os.time, 5)) -- expect: false	bad argument #1 to 'os.time' (table expected, got number)
print(pcall(os.difftime, 1))
-- expect: false	bad argument #2 to 'os.difftime' (number expected, got no value)
print(math.type(os.clock())) -- expect: float
print((pcall(os.time, os.date("*t", -1)))) -- expect: false
