-- A bot sees what a guest sees, and returns the same input that a view does.

---@type Bot
local bot = {}

function bot.input(game, me)
  local coin = game.state.coin
  if coin and me.ball then
    -- Aiming short by its own speed keeps it from rolling past.
    local way = coin.position - me.ball.position - me.ball.velocity * 0.4
    return { move = vector.normalize(vec(way.x, 0, way.z)) * 0.5 }
  end
end

return bot
