-- How a match opens and how it ends.
local ui = require("kumpu.ui")
local animals = require("animals")
local hud = require("hud")

local PAPER, INK = "#fff8e6", "#43285c"
local CONFETTI = { "#ff5c3d", "#3d9bff", "#ff8ac2", "#ffd92e", "#a56bff", "#ffffff" }
local BUTTON_WAIT = 1 -- seconds, so that a last eager swipe does not press Exit

local screens = {}

---The 3, 2 or 1 of the countdown, and otherwise 0.
---@param game ViewGame
---@return integer
function screens.count(game)
  local left = math.ceil(game.state.phase_began + game.state.countdown - game.time)
  return game.state.phase == "countdown" and left <= 3 and math.max(left, 1) or 0
end

---@param picture Widget
---@param words string
---@return Widget
local function step(picture, words)
  return ui.column({ width = 150, gap = 4, picture, ui.text({ words, align = "center" }) })
end

---Three pictures that tell the whole game.
---@param game ViewGame
---@return Widget
local function instructions(game)
  local swipe = ui.stack({
    ui.image({ "assets/icons/swipe.svg", size = 104 }),
    ui.image({ "assets/icons/hand.svg", size = 64, x = game.time % 1 * 60 - 24, y = 22 }),
  })
  local middle = ui.stack({
    ui.image({ "assets/icons/zone.svg", size = 104 }),
    ui.image({ animals.of(game.me).face, size = 58, y = 6 }),
    ui.image({ "assets/icons/crown.svg", size = 46, y = -28 }),
  })
  return ui.row({
    anchor = "bottom",
    align = "start",
    padding = 16,
    background = PAPER,
    border = 5,
    border_color = animals.of(game.me).color,
    theme = { color = INK, shadow = false, size = 24 },
    step(swipe, "Swipe to roll"),
    step(middle, "Stay in the middle"),
    step(ui.image({ "assets/icons/blast.svg", size = 104 }), "Blast the others away"),
  })
end

---@param words string|integer
---@param age number Seconds since it appeared.
---@param color string
---@return Widget
local function bubble(words, age, color)
  return ui.stack({
    y = -170,
    width = 170 - 30 * age,
    height = 170 - 30 * age,
    radius = 85,
    background = color,
    border = 7,
    ui.text({ words, size = #tostring(words) > 1 and 60 or 100 }),
  })
end

---The instructions, the countdown and "Go!".
---@param game ViewGame
---@return Child
function screens.opening(game)
  local age, count = game.time - game.state.phase_began, screens.count(game)
  if game.state.phase == "playing" then return age < 0.8 and bubble("Go!", age, "#22b866") end
  return {
    instructions(game),
    count > 0 and bubble(count, math.min(age - game.state.countdown + count, 1), "#ff7a45"),
  }
end

---@param game ViewGame
---@return Widget[]
local function confetti(game)
  local pieces, height = {}, game.screen.height + 80
  for piece = 1, 36 do
    -- The golden ratio scatters them evenly, with nothing to remember between frames.
    local lane = piece * 0.618 % 1
    pieces[piece] = ui.image({
      "assets/icons/confetti.svg",
      anchor = "top-left",
      size = 22 + piece % 3 * 8,
      color = CONFETTI[piece % #CONFETTI + 1],
      angle = game.time * (piece % 5 - 2.5),
      x = lane * game.screen.width + 20 * math.sin(game.time * 2 + piece) - 40,
      y = (game.time * (110 + piece % 7 * 20) + piece * piece * 53) % height - 60,
    })
  end
  return pieces
end

---@param game ViewGame
---@param winner Player
---@return Widget
local function champion(game, winner)
  local sway = 0.12 * math.sin(game.time * 4)
  return ui.column({
    width = 280,
    gap = 0,
    ui.stack({
      ui.image({ "assets/icons/rays.svg", size = 260, angle = game.time * 0.4 }),
      ui.image({ animals.of(winner).face, size = 170, y = 20, angle = sway }),
      ui.image({ "assets/icons/crown.svg", size = 116, x = sway * 90, y = -68, angle = sway }),
    }),
    ui.row({
      gap = 8,
      theme = { size = winner == game.me and 48 or 32, color = INK, shadow = false },
      winner == game.me and "You win!" or { ui.text({ winner.name, wrap = false }), "wins!" },
    }),
  })
end

---@param game ViewGame
---@return Widget
local function ranking(game)
  local players = table.clone(game.players)
  table.sort(players, function(a, b)
    if a.score == b.score then return a.seat < b.seat end
    return a.score > b.score
  end)
  local bars = {}
  for place, player in ipairs(players) do
    bars[place] = hud.score(game, player, 300, #players > 5 and 36 or 54)
  end
  return ui.column({ gap = 2, bars })
end

---Who has won the most matches. Its room is kept while it is empty, so that the buttons hold still.
---@param game ViewGame
---@return Widget
local function most_wins(game)
  local row = { height = 44, gap = 8, theme = { size = 22, color = INK, shadow = false, gap = 4 } }
  for place, entry in ipairs(game.state.most_wins) do
    row[place] = ui.row({
      padding = 6,
      background = place == 1 and "#ffe27a" or "#efe4c8",
      ui.image({ "assets/icons/crown.svg", size = 32 }),
      ui.text({ entry.value .. " " .. entry.name, wrap = false }),
      ui.stack({ width = 4 }),
    })
  end
  return ui.row(row)
end

---The winner, the scores, the table of wins, Play again and Exit.
---@param game ViewGame
---@return Child
function screens.results(game)
  local winner = game.state.winner -- nil if they have left
  local side_by_side = game.screen.portrait and ui.column or ui.row
  local buttons = ui.row({
    gap = 16,
    enabled = game.time - game.state.phase_began > BUTTON_WAIT,
    ui.button({
      ui.image("assets/icons/again.svg"),
      "Play again",
      size = 32,
      background = "#6fdc6a",
      press = function() game:call("again") end,
    }),
    ui.button({
      ui.image("assets/icons/exit.svg"),
      "Exit",
      size = 32,
      background = "#ffb0a0",
      press = function() game:leave() end,
    }),
  })
  return {
    ui.stack({ width = "fill", height = "fill", radius = 0, background = "#2b1c4d66" }),
    confetti(game),
    ui.column({
      modal = true,
      padding = 20,
      gap = 12,
      margin = 8,
      radius = 40,
      background = PAPER,
      side_by_side({ winner and champion(game, winner), ranking(game) }),
      most_wins(game),
      buttons,
    }),
  }
end

return screens
