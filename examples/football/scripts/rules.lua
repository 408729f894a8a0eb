-- Two teams and one ball. A round runs from a kick-off to a goal, which scripts/goal.lua notices.
local kumpu = require("kumpu")
local teams = require("teams")

local GOALS_TO_WIN = 3
local KICKOFF_WAIT = 2 -- seconds
local RUN, GRIP = 7, 10 -- metres a second, and how quickly a player gets up to that
local KICK, KICK_LIFT, KICK_REACH = 15, 3, 2

-- Where each member of a team starts: how far back, and how far to the side.
local LINE_UP = { vec(4, 0, 0), vec(10, 0, 0), vec(7, 0, 5), vec(7, 0, -5) }

---@type Rules
local rules = {
  state = {
    phase = kumpu.enum({ "kickoff", "playing", "goal", "over" }),
    round = 0,
    goals = { red = 0, blue = 0 },
    scored = kumpu.enum(teams.names), -- who got the last goal
    last_touch = kumpu.player(),
    ball = kumpu.entity(),
    goals_to_win = GOALS_TO_WIN,
  },
  player = { team = kumpu.enum(teams.names), goals = 0, body = kumpu.entity() },
  input = { move = kumpu.vector({ max = 1 }), kick = kumpu.boolean({ pulse = true }) },
  rpc = {},
}

---@param game Game
---@param player Player
local function line_up(game, player)
  local side = teams[player.team].side
  local number = table.find(teams.members(game, player.team), player) or 1
  player.body:teleport(LINE_UP[(number - 1) % #LINE_UP + 1] * side + vec(0, 0.8, 0))
  player.body.forward = vec(-side, 0, 0)
  player.body.velocity = vector.zero
end

function rules.start(game)
  game.state.ball = game:spawn({ prefab = "scenes/ball.rgs", behaviour = "ball" })
  rules.next_round(game)
end

function rules.join(game, player)
  local red, blue = #teams.members(game, "red"), #teams.members(game, "blue")
  player.team = blue < red and "blue" or "red"
  local color = teams[player.team].color
  player.body = game:spawn({ prefab = "scenes/player.rgs", owner = player, color = color })
  line_up(game, player)
end

---Also a timer's handler: a goal starts one.
---@param game Game
function rules.next_round(game)
  local state = game.state
  if state.goals[state.scored] >= GOALS_TO_WIN then
    state.phase = "over"
    game:emit("over")
    return
  end
  state.phase, state.round, state.last_touch = "kickoff", state.round + 1, nil
  state.ball:teleport(vec(0, 2, 0))
  state.ball.velocity, state.ball.angular_velocity = vector.zero, vector.zero
  for _, player in ipairs(game.players) do
    if player.body then line_up(game, player) end
  end
  game:after(KICKOFF_WAIT, "whistle")
end

---@param game Game
function rules.whistle(game)
  game.state.phase = "playing"
  game:emit("whistle")
end

function rules.control(game, player, dt)
  if game.state.phase == "kickoff" then return end
  local body, ball = player.body, game.state.ball
  local move = vec(player.input.move.x, 0, player.input.move.z)
  body.velocity = vector.lerp(body.velocity, move * RUN, GRIP * dt)
  body.forward = move

  local way = ball.position - body.position
  if player.input.kick and vector.magnitude(way) < KICK_REACH then
    -- The ball goes away from the player, bent towards where they face.
    local direction = vector.normalize(vector.normalize(vec(way.x, 0, way.z)) + body.forward * 0.7)
    ball.velocity = direction * KICK + vec(0, KICK_LIFT, 0)
    game.state.last_touch = player
    game:emit("kick", ball.position)
  end
end

rules.rpc.again = {
  run = function(game)
    if game.state.phase == "over" then game:restart() end
  end,
}

return rules
