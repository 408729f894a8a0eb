-- One player's screen: controls, camera, effects and sounds. It reads the match and never writes it.
local hud = require("hud")
local screens = require("screens")
local animals = require("animals")

local CAMERA_HEIGHT = 19
local BALL_RADIUS = 0.8
local ZONE_PICTURE_RADIUS = 4 -- as it is in scenes/hill.rgs
local NUDGE, NUDGE_PAUSE = 0.3, 0.2 -- a held key or stick is a run of small swipes
-- A disc of the Blast has a rim, or it would not show against the zone.
local DISC = {
  { size = vec(0.7, 0.2, 0.7), color = "#ffee33" },
  { size = vec(0.88, 0.1, 0.88), color = "#ff7a1f" },
}

---@type View
local view = {
  state = { nudge_at = 0, counted = 0 },
  theme = { on_accent = "#43285c", track = "#fffdf5", radius = 28 },
  on = {},
}

function view.input(game, controls)
  if controls.swipe then return { poke = controls.swipe } end
  if controls.move ~= vector.zero and game.time >= game.memory.nudge_at then
    game.memory.nudge_at = game.time + NUDGE_PAUSE
    return { poke = controls.move * NUDGE }
  end
end

---A ring under the player's own ball, and dots that show where the swipe would send it.
---@param game ViewGame
---@param ball Entity
local function draw_aim(game, ball)
  local ground = vec(ball.position.x, 0.06, ball.position.z)
  game:draw({ shape = "cylinder", size = vec(2.2, 0.02, 2.2), position = ground, color = "white" })
  local drag = game.controls.drag
  if not drag or game.state.phase ~= "playing" then return end
  for dot = 1, 5 do
    game:draw({
      shape = "cylinder",
      size = vec(0.5, 0.02, 0.5),
      position = ground + vector.normalize(drag) + drag * dot,
      color = animals.of(game.me).color,
    })
  end
end

function view.update(game)
  local state, ball = game.state, game.me.ball
  game:music("assets/sounds/music.ogg", state.phase == "playing" and 0.35 or 0.15)
  game:visual(state.zone).scale = state.zone_radius / ZONE_PICTURE_RADIUS
  for _, player in ipairs(game.players) do
    if player.ball then game:visual(player.ball):roll(BALL_RADIUS) end
  end
  if ball then
    game.camera:look_down_at(ball.position, CAMERA_HEIGHT)
    draw_aim(game, ball)
  end

  local count = screens.count(game)
  if count > 0 and count ~= game.memory.counted then game:sound("assets/sounds/count.ogg") end
  game.memory.counted = count
end

---@param game ViewGame
function view.on.playing(game) game:sound("assets/sounds/go.ogg") end

---@param game ViewGame
function view.on.results(game) game:sound("assets/sounds/win.ogg") end

---@param game ViewGame
---@param at Vector
---@param strength number
function view.on.poke(game, at, strength)
  game:sound(
    "assets/sounds/poke.ogg",
    { volume = 0.2 + strength * 0.6, pitch = 1.3 - strength / 3 }
  )
  local puff = { burst = math.ceil(strength * 8), life = 0.5, size = 0.5, spread = vec(2, 0, 2) }
  game:effect({ particles = puff, color = "white" }, at)
end

---@param game ViewGame
---@param at Vector
---@param speed number
function view.on.bump(game, at, speed)
  game:sound("assets/sounds/bump.ogg", { volume = math.min(speed / 10, 1) })
  local sparks = { burst = 5, life = 0.4, size = 0.4, spread = 5, image = "assets/icons/star.svg" }
  game:effect({ particles = sparks }, at + vec(0, 1, 0))
end

---@param game ViewGame
---@param king Player?
function view.on.point(game, king)
  if not (king and king.ball) then return end
  -- The note climbs an octave on the way to the target.
  local pitch = 1 + king.score / game.state.target
  game:sound("assets/sounds/point.ogg", { volume = king == game.me and 0.7 or 0.2, pitch = pitch })
  local stars =
    { burst = 6, size = 0.6, spread = vec(4, 0, 4), image = "assets/icons/confetti.svg" }
  game:effect(
    { particles = stars, color = animals.of(king).color },
    king.ball.position + vec(0, 1, 0)
  )
end

---@param game ViewGame
---@param at Vector
function view.on.blast(game, at)
  local seconds, discs = 0.45, 16
  for disc = 1, discs do
    local angle, outer = disc / discs * 2 * math.pi, disc % 2 == 0
    local speed = game.state.blast_reach / seconds * (outer and 1 or 0.65)
    for _, layer in ipairs(DISC) do
      game:effect({
        shape = "cylinder",
        size = layer.size,
        color = layer.color,
        velocity = vec(math.sin(angle), 0, math.cos(angle)) * speed,
        grow = outer and 2 or 1,
      }, at, seconds)
    end
  end
  game:sound("assets/sounds/blast.ogg")
  game.camera:shake(0.25)
end

function view.ui(game)
  if game.state.phase == "results" then return screens.results(game) end
  return { hud.faces(game), hud.arrow(game), hud.scores(game), screens.opening(game) }
end

return view
