-- What lies over the field during play.
local ui = require("kumpu.ui")
local animals = require("animals")

local INK = "#43285c"

local hud = {}

---A face over each ball, with a crown for the king.
---@param game ViewGame
---@return Widget[]
function hud.faces(game)
  local faces = {}
  for _, player in ipairs(game.players) do
    if player.ball then
      local face = ui.stack({
        at = player.ball.position,
        y = -34,
        opacity = player.connected and 1 or 0.4,
        ui.image({ animals.of(player).face, size = 42 }),
        player == game.state.king and ui.image({ "assets/icons/crown.svg", size = 38, y = -25 }),
      })
      table.insert(faces, face)
    end
  end
  return faces
end

---Points from the player's ball to the centre, while the ball is outside the zone.
---@param game ViewGame
---@return Widget?
function hud.arrow(game)
  local ball = game.me.ball
  if not ball or game.state.phase ~= "playing" then return nil end
  local way = game.state.zone.position - ball.position
  way = vec(way.x, 0, way.z)
  local outside = vector.magnitude(way) - game.state.zone_radius
  if outside <= 0 then return nil end
  return ui.image({
    "assets/icons/arrow.svg",
    at = ball.position + vector.normalize(way) * (3 + 0.25 * math.sin(game.time * 6)),
    angle = math.atan2(-way.x, way.z), -- +X is to the left on the screen
    opacity = math.min(outside, 1),
  })
end

---A player's face and a bar in their colour that fills on the way to the target.
---@param game ViewGame
---@param player Player
---@param width number
---@param height number
---@return Widget
function hud.score(game, player, width, height)
  local animal = animals.of(player)
  return ui.row({
    gap = 6,
    ui.image({ animal.face, size = height + 8 }),
    ui.bar({
      value = player.score,
      max = game.state.target,
      color = animal.color,
      width = width,
      height = height,
      border = 3,
      border_color = animal.color,
      ui.row({
        width = width - height * 0.8,
        gap = 4,
        theme = { size = 8 + height / 3, color = INK, shadow = false },
        ui.text({ player.name, width = "fill", align = "start", wrap = false }),
        math.floor(player.score),
      }),
    }),
  })
end

---@param game ViewGame
---@return Widget
local function blast_button(game)
  local state = game.state
  local wait = state.phase == "playing" and game.me.blast_at - game.time or state.blast_wait
  local ready = state.phase == "playing" and wait <= 0
  local wiggle = ready and 0.15 * math.sin(game.time * 8) or 0
  local button = ui.button({
    width = 150,
    height = 150,
    padding = 0,
    radius = 40,
    border = 5,
    border_color = "white",
    background = ready and "#ff7a45" or "white",
    enabled = ready,
    key = { "space", "pad_a" },
    press = function() game:call("blast") end,
    ui.column({
      gap = 0,
      ui.image({ "assets/icons/blast.svg", size = 96, angle = wiggle }),
      ui.text({ "Blast", color = "white", shadow = true }),
    }),
  })
  -- The wait lies over the button and not in it, so that it does not turn grey too.
  local waiting = not ready
    and {
      ui.text({ math.ceil(wait), size = 56, y = -18, color = INK, shadow = false }),
      ui.bar({
        value = state.blast_wait - wait,
        max = state.blast_wait,
        color = "#ff7a45",
        background = INK,
        width = 110,
        height = 30,
        y = 47,
        border = 3,
      }),
    }
  return ui.stack({ button, waiting, radius = 40, background = "#d9c9ff" })
end

---The score bars, with Blast under them.
---@param game ViewGame
---@return Widget
function hud.scores(game)
  local bars, width = {}, game.screen.portrait and 150 or 200
  for _, player in ipairs(game.players) do
    local mine = player == game.me
    table.insert(bars, hud.score(game, player, width + (mine and 30 or 0), mine and 46 or 34))
  end
  return ui.column({
    anchor = "top-right",
    align = "end",
    ui.column({ gap = 0, align = "end", bars }),
    blast_button(game),
  })
end

return hud
