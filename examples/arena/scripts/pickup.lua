-- A heart heals, and a star gives three shots at a time. Each comes back after a while.
local kumpu = require("kumpu")

local TRIPLE_SECONDS = 12

---@type Behaviour
local pickup = {
  props = { gift = kumpu.enum({ "heart", "star" }), returns_after = 10 },
  state = { returns_at = 0 },
}

function pickup.tick(game, self) self.visible = game.time >= self.state.returns_at end

function pickup.trigger(game, self, other)
  local player = other.tag == "robot" and other.owner
  if not player or game.time < self.state.returns_at then return end
  if self.props.gift == "heart" then
    player.hearts = player.hearts + 1 -- the field's `max` caps it
  else
    player.triple_until = game.time + TRIPLE_SECONDS
  end
  self.state.returns_at = game.time + self.props.returns_after
  game:emit("pickup", self.position)
end

return pickup
