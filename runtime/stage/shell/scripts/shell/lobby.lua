local chat = require("shell.chat")
local news = require("shell.news")
local parts = require("shell.parts")
local seats = require("shell.seats")
local ui = require("kumpu.ui")

---@param shell Shell
---@param lobby ShellLobby
---@return Widget
local function start(shell, lobby)
  local missing = lobby.min_players - seats.players(lobby)
  if not lobby.hosting then
    return parts.card({
      width = "fill",
      parts.dots(shell),
      ui.text(lobby.on_server and "Waiting for more players" or "Waiting for the host to start"),
    })
  end
  return parts.button("play", missing > 0 and "Waiting for " .. missing .. " more" or "Start", {
    id = "Start",
    width = "fill",
    height = 112,
    size = missing > 0 and 28 or 46,
    background = parts.GREEN,
    enabled = missing <= 0,
    key = "pad_start",
    press = function() shell:start() end,
  })
end

---@type ShellScreen
return function(shell)
  local lobby = shell.lobby
  if not lobby then return false end
  if shell.can_carry_on then return news.carry_on(shell) end
  if shell.memory.panel == "chat" and lobby.chat then
    return chat.panel(shell, lobby, lobby.chat)
  end
  local body = seats.layout(shell, lobby, start(shell, lobby))
  local corner = chat.button(shell, lobby, 80, { key = { "f2", "pad_y" } })
  local page = parts.page(lobby.game, function() shell:leave() end, body, corner)
  return { page, news.cards(shell, lobby) }
end
