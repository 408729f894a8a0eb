-- Runs a behaviour's `tick` for its entities. One call from Rust for each would cost more than a
-- small rule does.

---@type fun(): integer
local reached

---@param tick fun(game: Game, self: Entity, dt: number)
---@param enter? fun(entity: Entity) Tells the match whose turn it is.
---@param game Game
---@param entities Entity[] It has a hole for one that has been destroyed in this tick.
---@param first integer The place of the first that has yet to run.
---@param last integer
---@param dt number
local function each(tick, enter, game, entities, first, last, dt)
  -- This keeps `first` when an error ends the loop.
  reached = function() return first end
  if first == 1 and not enter then
    -- Luau walks a list in order, and this way with the fewest instructions.
    for at, entity in entities do
      first = at + 1
      tick(game, entity, dt)
    end
    return
  end
  for at = first, last do
    first = at + 1
    local entity = entities[at]
    if entity and enter then enter(entity) end
    if entity then tick(game, entity, dt) end
  end
end

return each, function() return reached() end
