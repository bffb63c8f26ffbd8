-- The rules of the game. The engine calls `update` once a frame, until it returns false.
local bounces = 0

local function update(ball, seconds)
  local distance = ball.speed * seconds
  if ball:roll(distance) then
    bounces = bounces + 1
    ball.speed = ball.speed * -0.8
  end
  return bounces < 5
end

return update
