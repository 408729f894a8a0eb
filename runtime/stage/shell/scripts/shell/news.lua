-- What happens to the link to the host, in a lobby and in a match alike.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

local NEW_HOST_SECONDS = 8
local BUTTON_WAIT = 1 -- seconds, so that a finger that was playing presses nothing

local news = {}

---The whole screen, for a guest who is alone and has lost the host.
---@param shell Shell
---@return Widget
function news.carry_on(shell)
  local memory = shell.memory
  memory.host_gone_at = memory.host_gone_at or shell:clock()
  local ready = shell:clock() > memory.host_gone_at + BUTTON_WAIT
  return parts.veil(parts.notice(parts.picture("signal", 110), "The host is silent", {
    parts.note("Wait for them, or be the host yourself."),
    parts.dots(shell),
    parts.button("crown", "Carry on here", {
      width = "fill",
      background = parts.GREEN,
      enabled = ready,
      press = function() shell:carry_on() end,
    }),
    parts.button("door", "Leave", {
      width = "fill",
      background = parts.RED,
      enabled = ready,
      press = function() shell:leave() end,
    }),
  }))
end

---@param shell Shell
---@param lobby ShellLobby
---@return Widget|false
local function new_host(shell, lobby)
  local memory = shell.memory
  if shell.host_changes > (memory.host_changes or 0) then
    memory.new_host_until = shell:clock() + NEW_HOST_SECONDS
  end
  memory.host_changes = shell.host_changes
  if memory.new_host_until and shell:clock() > memory.new_host_until then
    memory.new_host_until = nil
  end
  if not memory.new_host_until then return false end

  local who = lobby.hosting and "You are" or "Somebody else is"
  for _, seat in ipairs(lobby.seats) do
    if seat.is_host and not lobby.hosting then who = parts.cut(parts.name(seat), 12) .. " is" end
  end
  return ui.button({
    id = "New host",
    background = parts.PAPER,
    padding = 12,
    press = function() memory.new_host_until = nil end,
    ui.column({
      gap = 4,
      ui.row({ parts.picture("crown", 48), ui.text({ who .. " the host now", wrap = false }) }),
      #lobby.code > 0 and { parts.note("The new code"), parts.code(lobby.code, 300) },
    }),
  })
end

---What shows at the top of the screen, with `more` under it.
---@param shell Shell
---@param lobby ShellLobby
---@param more? Child
---@return Widget
function news.cards(shell, lobby, more)
  return ui.column({
    anchor = "top",
    margin = 8,
    y = shell.screen.width < 800 and 76 or 0, -- below the buttons, where they are in the way
    gap = 8,
    shell.reconnecting and ui.row({
      padding = 14,
      background = parts.PAPER,
      border = 3,
      parts.picture("signal", 52),
      "Reconnecting",
      parts.dots(shell),
    }),
    new_host(shell, lobby),
    more,
  })
end

return news
