-- Each player steers one ball. The balls start on a 6 m grid, so that each has about 50 in view.

local GRID, ROW = 6, 32

local kumpu = require("kumpu")

---@type Rules
local rules = { player = { ball = kumpu.entity() }, input = { steer = kumpu.vector({ max = 1 }) } }

function rules.start(game)
  local size = vec(4000, 1, 4000)
  game:spawn({
    shape = "box",
    body = "static",
    position = vec(0, -0.5, 0),
    size = size,
    friction = 0,
  })
end

---@param player Player
---@return Vector
local function home(player)
  return vec((player.seat - 1) % ROW, 0, math.floor((player.seat - 1) / ROW)) * GRID
end

function rules.join(game, player)
  player.ball = game:spawn({
    shape = "sphere",
    position = home(player) + vec(0, 0.5, 0),
    owner = player,
    lock_rotation = true,
    friction = 0,
    damping = 0.5,
    restitution = 0.5,
  })
end

-- A slight pull toward home keeps the crowd as dense after an hour as it was at the start.
function rules.control(game, player, dt)
  local ball = player.ball
  ball:push((player.input.steer * 4 + (home(player) - ball.position) * 0.1) * dt)
end

return rules
