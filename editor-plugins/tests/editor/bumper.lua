-- Throws a guest's ball at itself, over and over, and says where the ball turned back.
local kumpu = require("kumpu")

local bumper = {
  props = {
    speed = kumpu.number({ default = 0, min = 0, max = 20 }),
    loud = true,
    greeting = "Boing",
    from = vec(-3, 0, 0),
    tint = kumpu.color({ default = "#ff8800" }),
    mood = kumpu.enum({ "calm", "cross" }),
    friend = kumpu.entity(),
    prize = kumpu.prefab(),
  },
  state = { flying = false },
}

function bumper.tick(game, self)
  for _, player in ipairs(game.players) do
    local ball = not player.is_host and player.ball
    if ball and game.tick % 90 == 0 then
      ball:teleport(self.position + self.props.from)
      ball.velocity = vec(self.props.speed, 0, 0)
      self.state.flying = true
    elseif ball and self.state.flying and ball.velocity.x < 0 then
      self.state.flying = false
      print(self.props.greeting .. ": " .. player.name .. " at x = " .. math.round(ball.position.x))
    end
  end
end

return bumper
