-- A shot in flight. It is predicted, so on a guest's screen too it ends at the wall that it meets.

local LIFE = 1.1 -- seconds

---@type Behaviour
local shot = { predicted = true, state = { ends_at = 0 } }

function shot.spawn(game, self) self.state.ends_at = game.time + LIFE end

function shot.tick(game, self, dt)
  -- A guest sees the others a little in the past. With `seen_by` the host tests the shot against
  -- that same past, so what looked like a hit is one.
  local hit = game:shapecast(
    { shape = "sphere", size = vector.one * 0.45, position = self.position },
    self.velocity,
    vector.magnitude(self.velocity) * dt,
    { ignore = self.owner.body, seen_by = self.owner }
  )
  if hit and hit.entity.tag == "robot" then game:after(0, "hit", hit.entity.owner, self.owner) end
  if hit or game.time >= self.state.ends_at then self:destroy() end
end

return shot
