-- Balls on a grid, which all move in every tick. They have no bodies, since only drawing is timed.

local COUNT = 10000
local SIDE = math.floor(math.sqrt(COUNT))

---@type Rules
local rules = { state = { side = SIDE } }

function rules.start(game)
  for _ = 1, COUNT do
    game:spawn({ shape = "sphere", body = "none" })
  end
end

function rules.tick(game)
  for at, ball in ipairs(game.entities) do
    local column, row = (at - 1) % SIDE - SIDE / 2, math.floor((at - 1) / SIDE) - SIDE / 2
    ball.position = vec(column + math.sin(game.time * 6 + at) / 20, 0, row) * 1.15
  end
end

return rules
