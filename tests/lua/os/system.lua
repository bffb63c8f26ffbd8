local first, second = os.tmpname(), os.tmpname()
print(first ~= second, io.open(first):read("a") == "") -- expect: true	true
print(os.rename(first, second), io.open(first) == nil) -- expect: true	true
print(os.remove(second), io.open(second) == nil) -- expect: true	true
print(os.remove("no/such/file")) -- expect: nil	no/such/file: No such file or directory	2
print(os.rename("no/such/file", "no/such/other")) -- expect: nil	No such file or directory	2

os.execute("mkdir " .. first)
print(os.remove(first)) -- expect: true

print(os.execute()) -- expect: true
os.execute("echo from the child") -- expect: from the child
print(os.execute("exit 0")) -- expect: true	exit	0
print(os.execute("exit 3")) -- expect: nil	exit	3
print(os.execute("kill -15 $$")) -- expect: nil	signal	15

print(type(os.getenv("PATH")), os.getenv("NO SUCH VARIABLE"), os.getenv(""), os.getenv("A=B"))
-- expect: string	nil	nil	nil

print(os.setlocale(), os.setlocale("C", "numeric"), os.setlocale("no_SUCH")) -- expect: C	C	nil
print(pcall(os.setlocale, "C", "colour"))
-- expect: false	bad argument #2 to 'os.setlocale' (invalid option 'colour')
