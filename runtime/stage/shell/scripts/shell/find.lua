local parts = require("shell.parts")
local ui = require("kumpu.ui")

local MOST_SHOWN = 50

---@param shell Shell
---@param game ShellFound
---@return Widget
local function entry(shell, game)
  local host = { gap = 4, game.host ~= "" and parts.note(parts.cut(game.host, 16)) }
  for _, name in ipairs(game.code) do
    table.insert(host, parts.icon(name, parts.share(#game.code, 150, 4, 34)))
  end
  return ui.button({
    id = game.address,
    width = "fill",
    background = parts.PAPER,
    press = function() shell:join_found(game.address) end,
    parts.picture("host", 76),
    ui.column({
      width = "fill",
      align = "start",
      gap = 2,
      ui.text({ game.game, size = 32, wrap = false, align = "start" }),
      ui.row(host),
    }),
    ui.column({
      gap = 0,
      parts.picture("face", 44, parts.YELLOW),
      ui.text({ game.players .. "/" .. game.max_players, size = 24 }),
    }),
  })
end

---@type ShellScreen
return function(shell)
  local list = { width = math.min(680, shell.screen.width - 36), height = "fill" }
  local listed = {}
  for _, game in ipairs(shell.found) do
    if #list < MOST_SHOWN and not listed[game.address] then
      listed[game.address] = true
      table.insert(list, entry(shell, game))
    end
  end
  local looking = ui.stack({
    height = "fill",
    parts.notice(parts.picture("find", 140), "Looking for games", {
      parts.note("Ask a friend on the same Wi-Fi to host one."),
      #list == 0 and parts.dots(shell),
    }),
  })
  local function back() shell.memory.page = nil end
  return parts.page("Find Game", back, #list > 0 and ui.list(list) or looking)
end
