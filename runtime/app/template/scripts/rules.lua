-- The rules: the same file on the host and on every guest. Save it while you play.
local kumpu = require("kumpu")

local FIELD, PUSH, JUMP = 16, 14, 5
local COLORS = { "tomato", "dodgerblue", "orchid", "orange", "turquoise", "white" }

---@type Rules
local rules = {
  state = { coin = kumpu.entity() }, -- one for the match
  player = { score = 0, ball = kumpu.entity() }, -- one for each player
  input = { move = kumpu.vector({ max = 1 }), jump = kumpu.boolean({ pulse = true }) },
}

---@param height number
---@return Vector
local function somewhere(height)
  local reach = FIELD - 4
  return vec((math.random() - 0.5) * reach, height, (math.random() - 0.5) * reach)
end

function rules.start(game)
  game:spawn({
    shape = "box",
    size = vec(FIELD, 1, FIELD),
    position = vec(0, -0.5, 0),
    body = "static",
    color = "yellowgreen",
  })
  game.state.coin = game:spawn({
    shape = "sphere",
    size = vec(0.6, 0.6, 0.6),
    body = "none",
    position = vec(0, 0.5, 4),
    color = "gold",
  })
end

function rules.join(game, player)
  player.ball = game:spawn({
    shape = "sphere",
    position = vec((player.seat - 1) % 6, player.seat, 0),
    damping = 1,
    color = COLORS[(player.seat - 1) % #COLORS + 1],
    label = player.name,
    owner = player,
  })
end

-- A guest runs this ahead of the host for its own player, so the ball answers at once.
function rules.control(_, player, dt)
  player.ball:push(player.input.move * PUSH * dt)
  if player.input.jump and math.abs(player.ball.position.y - 0.5) < 0.1 then
    player.ball:push(vec(0, JUMP, 0))
  end
end

-- Only the host runs this.
function rules.tick(game)
  local coin = game.state.coin
  for _, player in ipairs(game.players) do
    if vector.magnitude(player.ball.position - coin.position) < 1 then
      player.score = player.score + 1
      game:emit("caught", coin.position)
      coin:teleport(somewhere(0.5))
    elseif player.ball.position.y < -10 then
      player.ball:teleport(somewhere(3))
      player.ball.velocity = vector.zero
    end
  end
end

return rules
