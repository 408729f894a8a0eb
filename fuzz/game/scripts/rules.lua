-- A game with one of everything that travels.
local kumpu = require("kumpu")

local STEP = 1

local rules = {
  state = {
    ticks = 0,
    phase = kumpu.enum({ "wait", "play" }),
    leader = kumpu.player(),
    log = kumpu.list(kumpu.string()),
    marks = kumpu.map(kumpu.string(), { at = kumpu.vector({ step = 0.1 }), by = kumpu.entity() }),
  },
  player = { ball = kumpu.entity(), walker = kumpu.entity(), score = 0, ready = false },
  input = {
    poke = kumpu.vector({ max = 1, pulse = true }),
    steer = kumpu.vector({ max = 1 }),
    target = kumpu.entity(),
    note = kumpu.string(),
  },
  rpc = {},
  chat = { free_text = true },
}

---@param game Game
---@param player Player
function rules.join(game, player)
  local position = vec(3 * player.seat, 1, 0)
  player.ball = game:spawn({ shape = "sphere", owner = player, position = position })
  player.walker = game:spawn({ shape = "capsule", body = "character", owner = player })
  game.state.leader = player
end

---@param game Game
---@param player Player
---@param dt number
function rules.control(game, player, dt)
  if not player.ball or not player.walker then return end
  player.ball:push(player.input.poke)
  player.walker:move(player.input.steer * dt)
  if player.input.poke ~= vector.zero then
    game:emit(
      "poked",
      game:spawn({ shape = "box", owner = player, behaviour = "scripts/spark.lua" })
    )
  end
end

---@param game Game
function rules.tick(game)
  game.state.ticks = game.state.ticks + STEP
  if game.tick == 4 then
    game.state.phase = "play"
    game:spawn({ prefab = "scenes/main.rgs", label = "copy", color = "red" })
    game:after(5, "late", "soon", 1.5)
  end
end

---@param game Game
function rules.late(game) game.state.phase = "wait" end

rules.rpc.mark = {
  args = { kumpu.string(), kumpu.vector(), kumpu.list(kumpu.number({ min = 0, max = 9 })) },
  ---@param game Game
  ---@param player Player
  ---@param name string
  ---@param at Vector
  ---@param numbers number[]
  run = function(game, player, name, at, numbers)
    player.score = player.score + #numbers
    game.state.marks[name] = { at = at, by = player.ball }
    -- Too large for a datagram.
    table.insert(game.state.log, string.rep("x", 1200))
    game:emit("marked", player, player.ball, { name = name, numbers = numbers })
  end,
}

return rules
