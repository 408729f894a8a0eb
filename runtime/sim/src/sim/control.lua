-- Runs `rules.control` for many players. One call from Rust for each would cost more than a small
-- rule does.

---@param control fun(game: Game, player: Player, dt: number)
---@param enter fun(at: integer) Tells the match whose turn it is.
---@param game Game
---@param first integer
---@param last integer
---@param dt number
return function(control, enter, game, first, last, dt)
  local players = game.players
  for at = first, last do
    enter(at)
    control(game, players[at], dt)
  end
end
