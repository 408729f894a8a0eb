-- Runs a behaviour's `tick` for its entities. One call from Rust for each would cost more than a
-- small rule does.

---@param tick fun(game: Game, self: Entity, dt: number)
---@param game Game
---@param entities (Entity|false)[] False for one that has been destroyed in this tick.
---@param progress any A buffer.
---@param first integer
---@param dt number
return function(tick, game, entities, progress, first, dt)
  for at = first, #entities do
    local entity = entities[at]
    if entity then
      buffer.writeu32(progress, 0, at)
      tick(game, entity, dt)
    end
  end
end
