local time = 1699136000
print(os.date("!%a %A %b %B %h %d [%e] %j %m %y %Y %C", time))
-- expect: Sat Saturday Nov November Nov 04 [ 4] 308 11 23 2023 20
print(os.date("!%H %I %M %S %p %R %T %r %X", time))
-- expect: 22 10 13 20 PM 22:13 22:13:20 10:13:20 PM 22:13:20
print(os.date("!%c|%D|%F|%x|%u %w %U %W %V %G %g|%Z %z %%", time))
-- expect: Sat Nov  4 22:13:20 2023|11/04/23|2023-11-04|11/04/23|6 6 44 44 44 2023 23|GMT +0000 %
print(os.date("!%Ec|%EY|%Od|%OV", time)) -- expect: Sat Nov  4 22:13:20 2023|2023|04|44
print(os.date("!", time) == "", os.date("!\0%n%t\255", time) == "\0\n\t\255") -- expect: true	true

-- The first days of 2021 belong to the last week of 2020.
print(os.date("!%G %g %V %Y", 1609459200)) -- expect: 2020 20 53 2021
print(os.date("!%F %T", -1)) -- expect: 1969-12-31 23:59:59
print(os.date("!%c|%C|%y", -99999999999)) -- expect: Thu Feb 15 14:13:21 -1199|-12|01
print(os.date("!%c|%C|%y", 99999999999999)) -- expect: Sat Nov  7 09:46:39 3170843|31708|43

local date = os.date("!*t", 951782400)
print(date.year, date.month, date.day, date.hour, date.min, date.sec) -- expect: 2000	2	29	0	0	0
print(date.wday, date.yday, date.isdst) -- expect: 3	60	false

print(pcall(os.date, "%Ez and more"))
-- expect: false	bad argument #1 to 'os.date' (invalid conversion specifier '%Ez and more')
print(pcall(os.date, "100%"))
-- expect: false	bad argument #1 to 'os.date' (invalid conversion specifier '%')
print(pcall(os.date, "%-d"))
-- expect: false	bad argument #1 to 'os.date' (invalid conversion specifier '%-d')
print(pcall(os.date, "%c", 1.5))
-- expect: false	bad argument #2 to 'os.date' (number has no integer representation)
print(pcall(os.date, "!%c", math.maxinteger))
-- expect: false	date result cannot be represented in this installation
print(pcall(os.date, "%c", math.mininteger))
-- expect: false	date result cannot be represented in this installation
