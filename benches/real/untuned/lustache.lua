-- lustache renders the list of regions as a page.

local support = require "support"
local lustache = support.require("lustache/src", "lustache")

local PAGE = "<h1>{{title}}</h1>\n<table>\n{{#regions}}{{> row}}{{/regions}}</table>\n"
local ROW = [[
<tr id="{{code}}"><td>{{name}}</td><td>{{{type}}}</td>
<td>{{#parent}}in {{parent}}{{/parent}}{{^parent}}none{{/parent}}</td></tr>
]]

local regions = support.records("3166-2")
for edition = 1, 6 do
  local view = { title = "Regions & districts, edition " .. edition, regions = regions }
  print(support.digest(lustache:render(PAGE, view, { row = ROW })))
end
