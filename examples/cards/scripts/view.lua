local ui = require("kumpu.ui")
local cards = require("cards")
local faces = require("faces")

local PANEL, GOLD, CLEAR = "#0b3b3be6", "#ffd23f", "#00000000"

---@type View
local view = {
  state = { choosing = false, played_at = -1, news = "Match the shape or the number" },
  theme = { accent = GOLD },
  on = {},
}

function view.update(game)
  game.screen.sky = "#17766b"
  if game.state.turn ~= game.me then game.memory.choosing = false end
end

---@param game ViewGame
---@param player Player?
---@return string
local function who(game, player)
  return player == game.me and "You" or player and player.name or "Someone"
end

---@param game ViewGame
---@param player Player?
function view.on.played(game, player)
  game.memory.played_at, game.memory.news = game.time, who(game, player) .. " played a card"
  game:sound("assets/card.ogg")
end

---@param game ViewGame
---@param player Player?
---@param count integer
function view.on.drew(game, player, count)
  game.memory.news = who(game, player) .. " drew " .. count
  game:sound("assets/card.ogg", { pitch = 0.7 })
end

---@param game ViewGame
function view.on.your_turn(game) game:sound("assets/turn.ogg") end

---@param game ViewGame
function view.on.won(game) game:sound("assets/won.ogg") end

---The others in the order that they play. Their `hand` is nil here.
---@param game ViewGame
---@return Widget
local function rivals(game)
  local players, seats = game.players, {}
  local mine = table.find(players, game.me) or 0
  for step = 1, #players - 1 do
    local player = players[(mine + step - 1) % #players + 1]
    seats[step] = ui.column({
      gap = 2,
      padding = 10,
      background = PANEL,
      border = player == game.state.turn and 4 or 0,
      border_color = GOLD,
      ui.text({ player.name, size = 20, wrap = false }),
      ui.row({ faces.back(34), ui.text({ player.held, size = 34 }) }),
    })
  end
  local across = game.screen.portrait and 3 or 5
  return ui.grid({
    anchor = "top",
    y = game.screen.portrait and 72 or 0,
    columns = math.clamp(#seats, 1, across),
    seats,
  })
end

---The deck, the top card and whose turn it is.
---@param game ViewGame
---@return Widget
local function middle(game)
  local state, mine = game.state, game.state.turn == game.me
  local landing = math.max(0, 1 - (game.time - game.memory.played_at) * 5)
  local deck = ui.button({
    padding = 0,
    background = CLEAR,
    enabled = mine,
    press = function() game:call("draw") end,
    ui.stack({ faces.back(116), ui.text({ "Draw", color = "white", anchor = "bottom", y = -10 }) }),
  })
  local time_left = state.turn_began + state.turn_seconds - game.time
  return ui.column({
    y = -28,
    gap = 6,
    ui.row({ gap = 32, deck, ui.stack({ y = -30 * landing, faces.front(state.top, 116, true) }) }),
    ui.text({
      mine and "Your turn!" or who(game, state.turn) .. " is thinking",
      color = mine and GOLD or "white",
    }),
    ui.bar({ value = time_left, max = state.turn_seconds, width = 264, height = 8 }),
    ui.text({ game.memory.news, size = 20, opacity = 0.8 }),
  })
end

---@param game ViewGame
---@return Widget
local function hand(game)
  local held, buttons = game.me.hand, {}
  local rows = math.ceil(#held / (game.screen.portrait and 6 or 16))
  local columns = math.max(math.ceil(#held / math.max(rows, 1)), 1)
  local width = math.min(104, (game.screen.width - 32) / columns - 8, game.screen.height / 5 / rows)
  for index, card in ipairs(held) do
    local fits = game.state.turn == game.me and cards.fits(card, game.state.top)
    buttons[index] = ui.button({
      id = card.suit .. " " .. card.rank,
      padding = 0,
      background = CLEAR,
      y = fits and -22 + 3 * math.sin(game.time * 5) or 0,
      press = function()
        if fits and card.rank == "wild" then
          game.memory.choosing = true
        elseif fits then
          game:call("play", card)
        end
      end,
      faces.front(card, width),
    })
  end
  return ui.grid({ anchor = "bottom", columns = columns, gap = 8, buttons })
end

---@param title string
---@param buttons Widget[]
---@return Widget
local function dialog(title, buttons)
  return ui.column({
    modal = true,
    y = -30,
    padding = 28,
    gap = 24,
    background = PANEL,
    ui.text({ title, size = 44 }),
    ui.row(buttons),
  })
end

---@param game ViewGame
---@return Widget
local function suit_chooser(game)
  local buttons = {}
  for index, suit in ipairs(cards.suits) do
    buttons[index] = ui.button({
      ui.image({ "assets/" .. suit .. ".svg", size = 80 }),
      id = suit,
      background = faces.colors[suit],
      press = function()
        game:call("play", { rank = "wild", suit = suit })
        game.memory.choosing = false
      end,
    })
  end
  return dialog("Pick a shape", buttons)
end

---@param game ViewGame
---@return Widget
local function results(game)
  local winner = game.state.winner
  return dialog(who(game, winner) .. " won!", {
    ui.button({ "Play again", press = function() game:call("again") end }),
    ui.button({ "Exit", press = function() game:leave() end }),
  })
end

function view.ui(game)
  local centre = not game.state.turn and results or game.memory.choosing and suit_chooser or middle
  return { rivals(game), hand(game), centre(game) }
end

return view
