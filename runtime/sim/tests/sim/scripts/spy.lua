-- A behaviour that notes in `game.state.log` what happens to it.
local kumpu = require("kumpu")

local spy = {
  props = { speed = 1, target = kumpu.entity(), fragile = false },
  state = { ticks = 0, normal = vec(0, 0, 0), at = vec(0, 0, 0), seen = kumpu.list(kumpu.entity()) },
}

local function noting(what)
  return function(game, self, other, hit)
    table.insert(game.state.log, self.name .. " " .. what .. (other and " " .. other.name or ""))
    if other then table.insert(self.state.seen, other) end
    if hit then
      self.state.normal, self.state.at = hit.normal, hit.position
    end
    if other and self.props.fragile then self:destroy() end
  end
end

spy.spawn, spy.destroy = noting("spawned"), noting("destroyed")
spy.contact, spy.trigger, spy.trigger_end = noting("hit"), noting("met"), noting("left")

function spy.tick(game, self)
  self.state.ticks = self.state.ticks + self.props.speed
  if self.props.fragile and self.props.target then self.props.target:destroy() end
end

return spy
