-- Runs a behaviour's `tick` for its entities. One call from Rust for each would cost more than a
-- small rule does.

---@type fun(): integer
local reached

---@param tick fun(game: Game, self: Entity, dt: number)
---@param game Game
---@param entities (Entity|false)[] False for one that has been destroyed in this tick.
---@param at integer
---@param dt number
local function each(tick, game, entities, at, dt)
  -- This keeps `at` when an error ends the loop, and costs the loop nothing.
  reached = function() return at end
  for _ = at, #entities do
    local entity = entities[at]
    if entity then tick(game, entity, dt) end
    at = at + 1
  end
end

return each, function() return reached() end
