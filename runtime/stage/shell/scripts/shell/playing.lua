-- Over a running match: buttons in the corner, and the menu that one opens. The match goes on.
local chat = require("shell.chat")
local news = require("shell.news")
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
      size = 26,
      gap = 8,
      background = parts.RED,
      press = function() shell:leave() end,
    }),
    chat.button(shell, lobby, 76, { height = 112 }),
    parts.half_button(shell, "play", "Play on", {
      height = 112,
      size = 26,
      gap = 8,
      background = parts.GREEN,
      key = { "escape", "pad_start", "pad_b" },
      press = function() shell.memory.panel = nil end,
    }),
  })
  return ui.stack({
    width = "fill",
    height = "fill",
    padding = 18,
    seats.layout(shell, lobby, choices),
  })
end

---@param shell Shell
---@param lobby ShellLobby
---@return Child
local function corner(shell, lobby)
  local function open() shell.memory.panel = "menu" end
  local knock = lobby.knocks[1]
  local knocking = knock
    and ui.button({
      id = "Knock",
      parts.picture("door", 52),
      ui.text({ parts.cut(knock.name, 12) .. " wants to join", wrap = false }),
      padding = 12,
      press = open,
    })
  return {
    replay(shell),
    chat.bubbles(shell),
    news.cards(shell, lobby, knocking),
    -- Last and solid, so that nothing lies over it or shows through it.
    ui.row({
      anchor = "top-left",
      margin = 12,
      gap = 8,
      theme = { radius = 18 },
      parts.key("menu", 60, { id = "Menu", key = { "escape", "pad_start" }, press = open }),
      shell.chat_button and chat.button(shell, lobby, 60, {}),
    }),
  }
end

---@type ShellScreen
return function(shell)
  local lobby, panel = shell.lobby, shell.memory.panel
  if not lobby then return false end
  if panel == "menu" then return parts.veil(menu(shell, lobby)) end
  if shell.can_carry_on then return news.carry_on(shell) end
  if panel == "chat" and lobby.chat then
    return parts.veil(chat.panel(shell, lobby, lobby.chat), parts.SKY .. "e0")
  end
  return corner(shell, lobby)
end
