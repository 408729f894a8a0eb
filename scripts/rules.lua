-- King of the Hill. The host and every guest run this same file. Change a number and save while
-- you play: the match goes on under the new rules.
local kumpu = require("kumpu")
local animals = require("animals")

local TARGET = 20 -- the score that wins; the king gets a point a second
local POKE = 9 -- metres a second that a full swipe adds
local COUNTDOWN = 6 -- seconds of instructions and counting before play
local BLAST_WAIT = 5 -- seconds until Blast is ready, from the start or its last use
local BLAST_REACH = 6 -- metres
local BLAST_PUSH = 14 -- metres a second for a ball that is close, and half that at the edge
local ZONE_RADIUS = 4 -- metres
local TOP_SPEED = 16 -- metres a second that swiping can build up to
local START_DISTANCE = 9 -- metres from the centre
local PODIUM = 3 -- how many the table of wins shows

-- Eighths of a turn by seat, so that any number of players start well apart.
local START_PLACES = { 4, 0, 2, 6, 3, 7, 1, 5 }

---@type Rules
local rules = {
  state = {
    phase = kumpu.enum({ "countdown", "playing", "results" }),
    phase_began = 0,
    zone = kumpu.entity(),
    king = kumpu.player(),
    winner = kumpu.player(),
    most_wins = kumpu.list({ name = "", value = 0 }), -- of all matches that this host has had
    -- Views and bots read these. Nothing writes them, so they follow an edit of the numbers above.
    target = TARGET,
    countdown = COUNTDOWN,
    blast_wait = BLAST_WAIT,
    blast_reach = BLAST_REACH,
    zone_radius = ZONE_RADIUS,
  },
  player = { score = 0, blast_at = 0, ball = kumpu.entity() },
  input = { poke = kumpu.vector({ max = 1, pulse = true }) },
  rpc = {},
}

---@param game Game
---@param phase string
local function begin(game, phase)
  game.state.phase = phase
  game.state.phase_began = game.time
  game:emit(phase)
end

---The player whose ball is in the zone and nearest its centre.
---@param game Game
---@return Player?
local function find_king(game)
  local king, nearest = nil, ZONE_RADIUS
  for _, player in ipairs(game.players) do
    local way = player.ball.position - game.state.zone.position
    local distance = vector.magnitude(vec(way.x, 0, way.z))
    if distance < nearest then
      king, nearest = player, distance
    end
  end
  return king
end

function rules.start(game)
  game.state.zone = game:find("zone")
  begin(game, "countdown")
end

function rules.join(game, player)
  local angle = START_PLACES[(player.seat - 1) % #START_PLACES + 1] * math.pi / 4
  player.ball = game:spawn({
    prefab = "scenes/ball.rgs",
    behaviour = "ball",
    owner = player,
    color = animals.of(player).color,
    position = vec(math.sin(angle) * START_DISTANCE, 0.8, math.cos(angle) * START_DISTANCE),
  })
  player.blast_at = game.time + BLAST_WAIT
end

-- A guest runs this ahead of the host for its own player, so a swipe shows at once.
function rules.control(game, player)
  local ball, poke = player.ball, player.input.poke
  if game.state.phase ~= "playing" or poke == vector.zero then return end
  local velocity = ball.velocity + vec(poke.x, 0, poke.z) * POKE
  local limit = math.max(TOP_SPEED, POKE, vector.magnitude(ball.velocity))
  ball.velocity = vector.normalize(velocity) * math.min(vector.magnitude(velocity), limit)
  player:emit("poke", ball.position, vector.magnitude(poke))
end

-- Only the host runs this.
function rules.tick(game, dt)
  local state = game.state
  if state.phase == "countdown" and game.time >= state.phase_began + COUNTDOWN then
    begin(game, "playing")
    for _, player in ipairs(game.players) do
      player.blast_at = game.time + BLAST_WAIT
    end
  end
  if state.phase ~= "playing" then return end

  local king = find_king(game)
  state.king = king
  if not king then return end
  local before = king.score
  king.score = math.min(before + dt, TARGET)
  if math.floor(king.score) > before then game:emit("point", king) end
  if king.score >= TARGET then
    state.winner = king
    king.saved:add("wins", 1)
    game.saved:top("wins", PODIUM, "show_wins")
    begin(game, "results")
  end
end

-- Saved data answers a moment later, so that no tick waits for a disk.
---@param game Game
---@param rows { name: string, value: number }[]
function rules.show_wins(game, rows) game.state.most_wins = rows end

rules.rpc.blast = {
  rate = 5,
  run = function(game, player)
    if game.state.phase ~= "playing" or game.time < player.blast_at then return end
    player.blast_at = game.time + BLAST_WAIT
    for _, other in ipairs(game.players) do
      local way = other.ball.position - player.ball.position
      local distance = vector.magnitude(way)
      if other ~= player and distance < BLAST_REACH then
        other.ball:push(vector.normalize(way) * BLAST_PUSH * (1 - distance / BLAST_REACH / 2))
      end
    end
    game:emit("blast", player.ball.position)
  end,
}

rules.rpc.again = {
  rate = 2,
  run = function(game)
    if game.state.phase == "results" then game:restart() end
  end,
}

return rules
