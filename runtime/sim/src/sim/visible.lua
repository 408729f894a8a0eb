-- Asks `rules.visible` about every entity for one player, in one call from Rust.

---@param visible fun(game: Game, player: Player, entity: Entity): boolean?
---@param game Game
---@param player Player
---@param entities Entity[]
---@return string verdicts A byte for each entity: 0 for no answer, 1 for hidden, 2 for seen.
return function(visible, game, player, entities)
  local verdicts = buffer.create(#entities)
  for at = 1, #entities do
    local verdict = visible(game, player, entities[at])
    if verdict ~= nil then buffer.writeu8(verdicts, at - 1, verdict and 2 or 1) end
  end
  return buffer.tostring(verdicts)
end
