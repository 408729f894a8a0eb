local parts = require("shell.parts")
local seats = require("shell.seats")
local ui = require("kumpu.ui")

---@param shell Shell
---@param lobby ShellLobby
---@return Widget
local function start(shell, lobby)
  if not lobby.hosting then
    return parts.card({
      width = "fill",
      parts.dots(shell),
      ui.text("Waiting for the host to start"),
    })
  end
  local missing = lobby.min_players - seats.players(lobby)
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
  local body = seats.layout(shell, lobby, start(shell, lobby))
  return parts.page(lobby.game, function() shell:leave() end, body)
end
