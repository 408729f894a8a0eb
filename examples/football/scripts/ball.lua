-- The ball's behaviour: whoever touched it last is credited with a goal.

---@type Behaviour
local ball = {}

function ball.contact(game, _, other)
  if other.owner then game.state.last_touch = other.owner end
end

return ball
