-- Runs a behaviour's `tick` for its entities. One call from Rust for each would cost more than a
-- small rule does.

local reached = 0

---@param tick fun(game: Game, self: Entity, dt: number)
---@param game Game
---@param entities Entity[]
---@param destroyed table<Entity, boolean>
---@param first integer
---@param dt number
local function each(tick, game, entities, destroyed, first, dt)
  for at = first, #entities do
    local entity = entities[at]
    if not destroyed[entity] then
      reached = at
      tick(game, entity, dt)
    end
  end
end

---Where an error stopped the loop.
---@return integer
local function progress() return reached end

return each, progress
