-- A platform that goes to and fro, and rests at each end. Its place depends on the time alone and
-- it is predicted, so a guest's robot stands on it just where the host's does.
local kumpu = require("kumpu")

---@type Behaviour
local platform = {
  predicted = true,
  props = { travel = vec(0, 3, 0), seconds = kumpu.number({ default = 8, min = 1 }) },
  state = { home = vector.zero, began = 0 },
}

function platform.spawn(game, self)
  self.state.home, self.state.began = self.position, game.time
end

function platform.tick(game, self)
  local wave = math.cos((game.time - self.state.began) / self.props.seconds * 2 * math.pi)
  self.position = self.state.home + self.props.travel * math.clamp(0.5 - 0.65 * wave, 0, 1)
end

return platform
