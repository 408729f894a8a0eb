-- Runs a behaviour's `tick` for its entities. One call from Rust for each would cost more than a
-- small rule does.

---@type fun(): integer
local reached

---@param tick fun(game: Game, self: Entity, dt: number)
---@param game Game
---@param entities Entity[] It has a hole for one that has been destroyed in this tick.
---@param last integer The place of the one that ran last, or 0.
---@param length integer
---@param dt number
local function each(tick, game, entities, last, length, dt)
  -- This keeps `last` when an error ends the loop.
  reached = function() return last end
  if last == 0 then
    -- Luau walks a list in order, and this way with the fewest instructions.
    for at, entity in entities do
      last = at
      tick(game, entity, dt)
    end
  else
    for at = last + 1, length do
      last = at
      if entities[at] then tick(game, entities[at], dt) end
    end
  end
end

return each, function() return reached() end
