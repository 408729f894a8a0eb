-- Robots run, jump and shoot. The first to a few knockouts wins, and all move on to the next level.
local kumpu = require("kumpu")
local robot = require("robot")

local KNOCKOUTS_TO_WIN = 5
local HEARTS = 3
local RESPAWN_WAIT, SHIELD, RESULTS_WAIT = 2, 1.5, 5 -- seconds
local LEVELS = { "scenes/garden.rgs", "scenes/fort.rgs" }
local COLORS =
  { "#ff6b57", "#4da6ff", "#ffd23f", "#b983ff", "#2fd6b5", "#ff8ac2", "#ffffff", "#ff9d2e" }

---@type Rules
local rules = {
  state = { over = false, winner = kumpu.player(), knockouts_to_win = KNOCKOUTS_TO_WIN },
  player = {
    body = kumpu.entity(), -- nil while knocked out
    color = kumpu.color(),
    hearts = kumpu.number({ min = 0, max = HEARTS }),
    knockouts = 0,
    rise = 0, -- metres a second upward
    shoot_at = 0,
    shield_until = 0,
    triple_until = 0,
  },
  input = {
    move = kumpu.vector({ max = 1 }),
    jump = kumpu.boolean({ pulse = true }),
    shoot = false,
    aim = kumpu.vector({ max = 1 }), -- zero for straight ahead
  },
}

---The spawn point that is farthest from every robot.
---@param game Game
---@return Vector
local function quiet_spot(game)
  local best, most_room = vector.zero, -1
  for _, spot in ipairs(game:tagged("spawn")) do
    local room = math.huge
    for _, body in ipairs(game:tagged("robot")) do
      room = math.min(room, vector.magnitude(body.position - spot.position))
    end
    if room > most_room then
      best, most_room = spot.position, room
    end
  end
  return best
end

---@param game Game
---@param player Player
local function knock_out(game, player)
  game:emit("knockout", player.body.position, player.color)
  player.body:destroy()
  player.body, player.hearts = nil, 0
  game:after(RESPAWN_WAIT, "respawn", player)
end

function rules.join(game, player)
  player.color = COLORS[(player.seat - 1) % #COLORS + 1]
  rules.respawn(game, player)
end

---@param game Game
---@param player Player? Nil if they left while the timer ran.
function rules.respawn(game, player)
  if not player then return end
  player.body = robot.spawn(game, player, quiet_spot(game))
  player.hearts, player.rise, player.triple_until = HEARTS, 0, 0
  player.shield_until = game.time + SHIELD
end

function rules.control(game, player, dt)
  if not player.body then return end
  robot.walk(game, player, dt)
  if player.input.shoot and not game.state.over then robot.shoot(game, player) end
end

---A shot reached a robot. scripts/shot.lua sends this as a timer, and timers run on the host alone.
---@param game Game
---@param victim Player?
---@param shooter Player?
function rules.hit(game, victim, shooter)
  if not (victim and victim.body) or game.time < victim.shield_until or game.state.over then
    return
  end
  victim.hearts = victim.hearts - 1
  game:emit("hit", victim.body.position, victim)
  if victim.hearts > 0 then return end
  knock_out(game, victim)
  if not shooter then return end
  shooter.knockouts = shooter.knockouts + 1
  if shooter.knockouts >= KNOCKOUTS_TO_WIN then
    game.state.over, game.state.winner = true, shooter
    game:emit("won")
    game:after(RESULTS_WAIT, "next_level")
  end
end

---@param game Game
function rules.next_level(game)
  game:restart(LEVELS[(table.find(LEVELS, game.scene) or 0) % #LEVELS + 1])
end

function rules.tick(game)
  for _, player in ipairs(game.players) do
    if player.body and player.body.position.y < -12 then knock_out(game, player) end
  end
end

return rules
