-- The code, for those who are still to come, and the host's choice of who those may be.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

---@param shell Shell
---@param online boolean
---@return Widget
local function reach(shell, online)
  ---@param picture string
  ---@param words string
  ---@param on boolean
  ---@return Widget
  local function choice(picture, words, on)
    return ui.button({
      parts.picture(picture, 40),
      words,
      width = "fill",
      height = 64,
      size = 24,
      padding = 6,
      gap = 8,
      radius = 18,
      background = on == online and parts.YELLOW or parts.WELL,
      press = function() shell:go_online(on) end,
    })
  end
  return ui.row({
    width = "fill",
    gap = 8,
    choice("signal", "Nearby", false),
    choice("globe", "Online", true),
  })
end

---@param shell Shell
---@param lobby ShellLobby
---@param width number
---@return Child
local function code(shell, lobby, width)
  if lobby.online == "asking" then return { parts.note("Getting a code"), parts.dots(shell) } end
  if lobby.online == "failed" then
    return { parts.picture("puzzled", 80), parts.note("The relay does not answer") }
  end
  local icons = lobby.online == "on" and lobby.online_code or lobby.code
  if #icons == 0 and not lobby.locked then return false end
  return {
    parts.note(
      lobby.locked and "Locked: nobody else can join" or "Friends join with these pictures"
    ),
    #icons > 0 and ui.stack({ opacity = lobby.locked and 0.3 or 1, parts.code(icons, width) }),
  }
end

---@param shell Shell
---@param lobby ShellLobby
---@param width number
---@return Child
return function(shell, lobby, width)
  local choice = lobby.hosting and shell.relay ~= "" and reach(shell, lobby.online ~= "off")
  local shown = not shell.replay and code(shell, lobby, width - 36)
  return (choice or shown) and parts.card({ width = width, gap = 8, choice, shown })
end
