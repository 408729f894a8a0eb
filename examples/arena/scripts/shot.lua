-- A shot in flight. It is predicted, so on a guest's screen too it ends at the wall that it meets.

local LIFE = 1.1 -- seconds

---@type Behaviour
local shot = { predicted = true, state = { ends_at = 0 } }

function shot.spawn(game, self) self.state.ends_at = game.time + LIFE end

function shot.tick(game, self)
  if game.time >= self.state.ends_at then self:destroy() end
end

function shot.trigger(game, self, other)
  if other.tag == "shot" or other.tag == "pickup" or other.owner == self.owner then return end
  if other.tag == "robot" then game:after(0, "hit", other.owner, self.owner) end
  self:destroy()
end

return shot
