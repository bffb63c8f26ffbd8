-- The parameters come back as the reference keeps them, whichever option set them.
collectgarbage("incremental", 150, 300)
print(collectgarbage("setpause", 2000), collectgarbage("setstepmul", 202)) -- expect: 148	300
collectgarbage("incremental", 0, 0)
collectgarbage("generational", 10, 50)
print(collectgarbage("setpause", 200), collectgarbage("setstepmul", 100)) -- expect: 976	200
print(collectgarbage("generational", 0, 0, "ignored")) -- expect: generational
