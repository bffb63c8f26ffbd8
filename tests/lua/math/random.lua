-- A seed gives the same sequence as it does on the reference.
print(math.randomseed(42)) -- expect: 42	0
print(math.random(0), math.random(), math.random(100), math.random(-5, 5))
-- expect: -1276290044721465627	0.45178389935924	76	0
print(math.randomseed(-1, 7)) -- expect: -1	7
print(math.random(5), math.random(5), math.random(5), math.random(5), math.random(3, 3))
-- expect: 5	1	2	1	3
print(math.random(math.mininteger, math.maxinteger), math.random(-1, math.maxinteger))
-- expect: 7090793602045360858	6325448039322503385

-- Without a seed it picks one, and returns it so that the sequence can be repeated.
local first, second = math.randomseed()
local drawn = math.random(0)
math.randomseed(first, second)
print(drawn == math.random(0)) -- expect: true

print(pcall(math.random, 2, 1))
-- expect: false	bad argument #1 to 'math.random' (interval is empty)
print(pcall(math.random, 1, 2, 3)) -- expect: false	wrong number of arguments
print(pcall(math.random, 1.5))
-- expect: false	bad argument #1 to 'math.random' (number has no integer representation)
