-- Over a running match: a button in the corner, and the menu that it opens. The match goes on.
local parts = require("shell.parts")
local replay = require("shell.replay")
local seats = require("shell.seats")
local ui = require("kumpu.ui")

---@param shell Shell
---@param lobby ShellLobby
---@return Widget
local function menu(shell, lobby)
  local choices = ui.row({
    width = "fill",
    parts.half_button(shell, "door", "Leave", {
      height = 112,
      background = parts.RED,
      press = function() shell:leave() end,
    }),
    parts.half_button(shell, "play", "Play on", {
      height = 112,
      background = parts.GREEN,
      key = { "escape", "pad_start", "pad_b" },
      press = function() shell.memory.menu = nil end,
    }),
  })
  return ui.stack({
    modal = true,
    width = "fill",
    height = "fill",
    padding = 18,
    radius = 0,
    background = "#16224acc",
    seats.layout(shell, lobby, choices),
  })
end

---@type ShellScreen
return function(shell)
  local lobby = shell.memory.menu and shell.lobby
  return {
    not lobby and replay(shell),
    lobby and menu(shell, lobby) or parts.key("menu", 60, {
      id = "Menu",
      anchor = "top-left",
      margin = 12,
      radius = 18,
      opacity = 0.8,
      key = { "escape", "pad_start" },
      press = function() shell.memory.menu = true end,
    }),
    shell.reconnecting and ui.row({
      anchor = "top",
      y = 84,
      padding = 14,
      background = parts.PAPER,
      parts.picture("signal", 52),
      "Reconnecting",
      parts.dots(shell),
    }),
  }
end
