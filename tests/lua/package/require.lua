local prefix = os.tmpname()
package.path, package.cpath = prefix .. "_?.lua", ""
local created = { prefix }
local function module(name, source)
  created[#created + 1] = prefix .. "_" .. name .. ".lua"
  io.open(created[#created], "w"):write(source):close()
  return name
end
local function shorten(text) return (text:gsub(prefix:gsub("%p", "%%%0"), "TMP"):gsub("\n\t", " | ")) end

local value, path = require(module("plain", "runs = (runs or 0) + 1 return { ... }"))
print(value[1], shorten(value[2]), shorten(path)) -- expect: plain	TMP_plain.lua	TMP_plain.lua
print(require("plain") == value, select("#", require("plain")), runs) -- expect: true	1	1
package.loaded.plain = nil
print(require("plain") == value, runs) -- expect: false	2

print((require(module("silent", ""))), package.loaded.silent) -- expect: true	true
print((require(module("negative", "return false"))), package.loaded.negative)
-- expect: false	false
print((require(module("stores", "package.loaded[...] = 'stored'")))) -- expect: stored
print((require(module("marked", "\239\187\191#!/usr/bin/env lua\r\nreturn 'runs'"))))
-- expect: runs

print(shorten(select(2, pcall(require, module("broken", "\nreturn +")))))
-- expect: error loading module 'broken' from file 'TMP_broken.lua': | TMP_broken.lua:2: unexpected symbol near '+'
print(shorten(select(2, pcall(require, module("fails", "error('no')")))), package.loaded.fails)
-- expect: TMP_fails.lua:1: no	nil
print(select(2, pcall(require, module("itself", "require 'itself'"))):match("stack overflow"))
-- expect: stack overflow

for _, name in ipairs(created) do os.remove(name) end
