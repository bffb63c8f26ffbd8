local list = {}
table.insert(list, "b")
table.insert(list, 1, "a")
table.insert(list, 3, "d")
table.insert(list, 3, "c")
table.insert(list, nil)
print(table.concat(list), #list) -- expect: abcd	4
print(table.remove(list, 2), table.remove(list), table.remove(list, 3), table.concat(list))
-- expect: b	d	nil	ac
print(table.remove({}), table.remove({}, 1), table.remove({ [0] = "zero" }, 0))
-- expect: nil	nil	zero
print(pcall(table.insert, list, 0, "x"))
-- expect: false	bad argument #2 to 'table.insert' (position out of bounds)
print(pcall(table.insert, list, 4, "x"))
-- expect: false	bad argument #2 to 'table.insert' (position out of bounds)
print(pcall(table.insert, list)) -- expect: false	wrong number of arguments to 'insert'
print(pcall(table.insert, list, 1, 2, 3)) -- expect: false	wrong number of arguments to 'insert'
print(pcall(table.insert, nil, 1))
-- expect: false	bad argument #1 to 'table.insert' (table expected, got nil)
print(pcall(table.remove, list, 4))
-- expect: false	bad argument #2 to 'table.remove' (position out of bounds)
print(pcall(table.remove, list, -1))
-- expect: false	bad argument #2 to 'table.remove' (position out of bounds)
