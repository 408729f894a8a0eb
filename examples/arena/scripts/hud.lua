-- The widgets over the level.
local ui = require("kumpu.ui")
local robot = require("robot")

local PANEL = "#1d2450c0"

---@param player Player
---@param size number
---@return Widget[]
local function hearts(player, size)
  local images = {}
  for heart = 1, player.hearts do
    images[heart] = ui.image({ "assets/heart.svg", size = size })
  end
  return images
end

---Hearts over each rival, and a ring on the one that a shot would go for.
---@param game ViewGame
---@return Widget[]
local function markers(game)
  local widgets = {}
  for _, player in ipairs(game.players) do
    if player.body and player ~= game.me then
      table.insert(
        widgets,
        ui.row({ at = player.body.position + vec(0, 1.7, 0), gap = 0, hearts(player, 20) })
      )
    end
  end
  local target = game.me.body and robot.target(game, game.me.body)
  if target then
    table.insert(
      widgets,
      ui.image({ "assets/aim.svg", at = target.position, size = 84, opacity = 0.8 })
    )
  end
  return widgets
end

---@param game ViewGame
---@return Widget
local function scores(game)
  local board =
    ui.column({ anchor = "top-right", align = "end", gap = 0, padding = 10, background = PANEL })
  for _, player in ipairs(game.players) do
    local score = player.knockouts .. "/" .. game.state.knockouts_to_win
    table.insert(
      board,
      ui.row({ theme = { size = 22 }, ui.text({ player.name, color = player.color }), score })
    )
  end
  return board
end

---@param name string Both the input that it feeds and its picture.
---@param keys Key[]
---@return Widget
local function action(name, keys)
  local picture = ui.image({ "assets/" .. name .. ".svg", size = 80 })
  return ui.button({ picture, id = name, input = name, key = keys, radius = 56, background = PANEL })
end

---@param game ViewGame
---@return Child
return function(game)
  local me, state = game.me, game.state
  local news = state.over and (state.winner and state.winner.name .. " wins!" or "Next level!")
    or not me.body and "Back in a moment"
  return {
    markers(game),
    scores(game),
    ui.row({
      anchor = "top-left",
      x = 140,
      gap = 2,
      hearts(me, 48),
      game.time < me.triple_until and ui.image({ "assets/star.svg", size = 48 }),
    }),
    news and ui.text({ news, y = -110, size = 44, padding = 20, background = PANEL }),
    game.screen.device == "touch" and ui.stick({ anchor = "bottom-left" }),
    game.screen.device == "mouse" and ui.text({
      "WASD: run\nSpace: jump\nF: shoot\nDrag: look",
      anchor = "bottom-left",
      size = 18,
      align = "start",
      padding = 12,
      background = PANEL,
    }),
    ui.row({
      anchor = "bottom-right",
      action("jump", { "space", "pad_a" }),
      action("shoot", { "f", "mouse_right", "pad_x", "pad_r2" }),
    }),
  }
end
