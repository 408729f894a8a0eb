-- The behaviour of each ball: it tells the screens when it bumps into something.

---@type Behaviour
local ball = {}

function ball.contact(game, self, other, hit)
  local speed = math.abs(vector.dot(self.velocity - other.velocity, hit.normal))
  -- When two balls meet both get this call, and one sound is enough.
  if speed > 1.5 and (not other.owner or self.id < other.id) then
    game:emit("bump", hit.position, speed)
  end
end

return ball
