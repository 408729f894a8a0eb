-- The players of a match, and what the host can do about them. The lobby and the match's menu show it.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

local COLORS =
  { "#ff5c3d", "#3d9bff", "#ff8ac2", "#a56bff", "#17cfb0", "#ffd92e", "#f4f6ff", "#b5773f" }
local MOST_SHOWN = 100

local seats = {}

---@param shell Shell
---@param lobby ShellLobby
---@param seat ShellSeat
---@param name string
---@return Widget
local function row(shell, lobby, seat, name)
  local color = COLORS[(seat.seat - 1) % #COLORS + 1]
  local note = not seat.connected and "away"
    or seat.spectator and "watching"
    or seat.is_me and "you"
  return ui.row({
    id = seat.player,
    width = "fill",
    height = 68,
    padding = 6,
    gap = 10,
    radius = 20,
    background = seat.is_me and "#fff1bf" or parts.WELL,
    opacity = seat.connected and 1 or 0.55,
    parts.picture(seat.is_bot and "bot" or "face", 56, color),
    ui.text({ name, width = "fill", align = "start", wrap = false }),
    note and ui.text({ note, size = 20, color = parts.FAINT }),
    seat.is_host and parts.picture("crown", 52),
    lobby.hosting and not seat.is_host and parts.key("cross", 56, {
      id = "Remove " .. name,
      radius = 16,
      background = parts.RED,
      press = function() shell:remove(seat.player) end,
    }),
  })
end

---@param lobby ShellLobby
---@return integer
function seats.players(lobby)
  local count = 0
  for _, seat in ipairs(lobby.seats) do
    if not seat.spectator then count = count + 1 end
  end
  return count
end

---@param shell Shell
---@param lobby ShellLobby
---@return Widget
function seats.card(shell, lobby)
  local list, times = { width = "fill", height = "fill", gap = 8, padding = 10 }, {}
  for index = 1, math.min(#lobby.seats, MOST_SHOWN) do
    local seat = lobby.seats[index]
    local name = seat.name:find("%S") and parts.cut(seat.name, 24) or "Player " .. seat.seat
    times[name] = (times[name] or 0) + 1
    -- In front, where a long name cannot push it out of sight.
    if times[name] > 1 then name = "(" .. times[name] .. ") " .. name end
    list[index] = row(shell, lobby, seat, name)
  end
  if #lobby.seats > MOST_SHOWN then
    table.insert(list, parts.note("and " .. #lobby.seats - MOST_SHOWN .. " more"))
  end
  return parts.card({
    width = "fill",
    height = "fill",
    padding = 8,
    gap = 0,
    parts.note("Players " .. seats.players(lobby) .. "/" .. lobby.max_players),
    ui.list(list),
  })
end

---The code, for those who are still to come.
---@param lobby ShellLobby
---@param width number
---@return Widget|false
function seats.code(lobby, width)
  if #lobby.code == 0 and not lobby.locked then return false end
  return parts.card({
    width = width,
    gap = 8,
    parts.note(
      lobby.locked and "Locked: nobody else can join" or "Friends join with these pictures"
    ),
    #lobby.code > 0
      and ui.stack({ opacity = lobby.locked and 0.3 or 1, parts.code(lobby.code, width - 36) }),
  })
end

---@param shell Shell
---@param lobby ShellLobby
---@return Widget|false
function seats.tools(shell, lobby)
  local lock = lobby.locked and "locked" or "unlocked"
  return lobby.hosting
    and ui.row({
      width = "fill",
      parts.half_button(shell, "bot", "Add bot", {
        size = 26,
        background = parts.BLUE,
        enabled = seats.players(lobby) < lobby.max_players,
        press = function() shell:add_bot() end,
      }),
      parts.half_button(shell, lock, lobby.locked and "Unlock" or "Lock", {
        size = 26,
        press = function() shell:lock(not lobby.locked) end,
      }),
    })
end

---The code and the players, with `last` as the main thing to press.
---@param shell Shell
---@param lobby ShellLobby
---@param last Child
---@return Widget
function seats.layout(shell, lobby, last)
  local width = parts.is_tall(shell) and 564 or math.min(520, shell.screen.width / 2 - 27)
  local code, card = not shell.replay and seats.code(lobby, width), seats.card(shell, lobby)
  local tools = seats.tools(shell, lobby)
  if parts.is_tall(shell) then
    return ui.column({ width = width, height = "fill", code, card, tools, last })
  end
  return ui.row({
    height = "fill",
    gap = 18,
    ui.column({ width = width, height = "fill", code, parts.spring(), tools, last }),
    ui.stack({ width = width, height = "fill", card }),
  })
end

return seats
