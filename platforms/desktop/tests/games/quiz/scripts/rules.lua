-- A game for testing `kumpu test`: it has one of each thing that a test can see or do.
local kumpu = require("kumpu")
local prizes = require("prizes")

local rules = {
  state = {
    matches = 0,
    chosen = kumpu.player(),
    touched = kumpu.entity(),
    log = kumpu.list({ by = kumpu.player(), text = "" }),
  },
  player = {
    score = 0,
    buzzes = 0,
    leaning = vec(0, 0, 0),
    secret = kumpu.number({ default = 7, to = "owner" }),
    desk = kumpu.entity(),
  },
  input = { buzz = kumpu.boolean({ pulse = true }), lean = kumpu.vector({ max = 1 }) },
  rpc = {},
}

function rules.start(game) game.saved:add("matches", 1, "counted") end

function rules.counted(game, matches) game.state.matches = matches end

function rules.join(game, player)
  player.desk = game:spawn({
    shape = "box",
    body = "static",
    position = vec(player.seat, 0, 0),
    owner = player,
  })
end

function rules.control(_, player)
  player.buzzes = player.buzzes + (player.input.buzz and 1 or 0)
  player.leaning = player.input.lean
end

rules.rpc.answer = {
  run = function(game, player)
    player.score = player.score + prizes.answer
    game:emit("answered", player, { desk = player.desk })
  end,
}

rules.rpc.choose = {
  args = { kumpu.player(), kumpu.entity(), { text = "" } },
  run = function(game, player, chosen, touched, note)
    game.state.chosen, game.state.touched = chosen, touched
    table.insert(game.state.log, { by = player, text = note.text })
  end,
}

return rules
