local function advance(bodies, dt, steps)
  for _ = 1, steps do
    for index = 1, #bodies do
      local body = bodies[index]
      body.x = body.x + dt * body.vx -- the hot line
    end
  end
end

local bodies = {}
for index = 1, 5 do bodies[index] = { x = 1.0, vx = 0.5 } end
advance(bodies, 0.01, 1000000)
advance({ { x = -1.0, vx = 0.0 } }, 0.01, 1)
