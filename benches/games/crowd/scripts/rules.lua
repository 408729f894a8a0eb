-- 1,000 balls on a 6 m grid inside walls. Each is kicked once a second.

local COUNT, GRID, SIDE = 1000, 6, 32
local WALLS = 5 -- with the floor
local STEERS = false -- whether each player has a ball of their own among the others

local kumpu = require("kumpu")

---@type Rules
local rules = { player = { ball = kumpu.entity() }, input = { steer = kumpu.vector({ max = 1 }) } }

---@param game Game
---@param position Vector
---@param owner Player?
---@return Entity
local function ball(game, position, owner)
  return game:spawn({
    shape = "sphere",
    position = position,
    owner = owner,
    lock_rotation = true,
    friction = 0,
    damping = 0.5,
    restitution = 0.5,
  })
end

function rules.start(game)
  local width = GRID * SIDE
  local half = width / 2
  for _, box in ipairs({
    { vec(0, -0.5, 0), vec(width, 1, width) },
    { vec(half, 2, 0), vec(1, 4, width) },
    { vec(-half, 2, 0), vec(1, 4, width) },
    { vec(0, 2, half), vec(width, 4, 1) },
    { vec(0, 2, -half), vec(width, 4, 1) },
  }) do
    game:spawn({ shape = "box", body = "static", position = box[1], size = box[2], friction = 0 })
  end
  for at = 0, COUNT - 1 do
    local column, row = at % SIDE + 0.5, math.floor(at / SIDE) + 0.5
    ball(game, vec(column * GRID - half, 0.5, row * GRID - half))
  end
end

function rules.join(game, player)
  if STEERS then player.ball = ball(game, vec(player.seat * GRID, 0.5, 0), player) end
end

function rules.control(game, player, dt)
  if player.ball then player.ball:push(player.input.steer * 8 * dt) end
end

function rules.tick(game)
  for at = game.tick % 60 + 1, COUNT, 60 do
    game.entities[WALLS + at]:push(vec(math.random() * 8 - 4, 0, math.random() * 8 - 4))
  end
end

return rules
