-- The players of a match, and what the host can do about them. The lobby and the match's menu show it.
local chat = require("shell.chat")
local invitation = require("shell.invitation")
local parts = require("shell.parts")
local ui = require("kumpu.ui")

local COLORS =
  { "#ff5c3d", "#3d9bff", "#ff8ac2", "#a56bff", "#17cfb0", "#ffd92e", "#f4f6ff", "#b5773f" }
local MOST_SHOWN = 100

local seats = {}

---An online guest who waits to be let in.
---@param shell Shell
---@param knock ShellKnock
---@return Widget
local function knocker(shell, knock)
  local name = parts.cut(knock.name, 24)
  ---@param picture string
  ---@param words string
  ---@param yes boolean
  ---@return Widget
  local function answer(picture, words, yes)
    return parts.key(picture, 64, {
      id = words .. name,
      radius = 16,
      background = yes and parts.GREEN or parts.RED,
      press = function() shell:let_in(knock.id, yes) end,
    })
  end
  return ui.row({
    id = "knock " .. knock.id,
    width = "fill",
    padding = 8,
    gap = 10,
    radius = 20,
    border = 4,
    border_color = parts.BLUE,
    parts.picture("globe", 52),
    ui.column({
      width = "fill",
      gap = 0,
      align = "start",
      ui.text({ name, wrap = false }),
      ui.text({ "wants to join", size = 20, color = parts.FAINT, wrap = false }),
    }),
    answer("cross", "Turn away ", false),
    answer("tick", "Let in ", true),
  })
end

---A guest stops hearing a player. The host stops everyone from hearing them.
---@param shell Shell
---@param lobby ShellLobby
---@param seat ShellSeat
---@param name string
---@return Widget|false
local function mute(shell, lobby, seat, name)
  if not lobby.chat or seat.is_me or seat.is_bot or shell.replay then return false end
  local muted = seat.muted or shell.muted[seat.player] ~= nil
  return parts.key(muted and "muted" or "heard", 56, {
    id = "Mute " .. name,
    radius = 16,
    enabled = lobby.hosting or not seat.muted,
    press = function() shell:mute(seat.player, not muted) end,
  })
end

---@param shell Shell
---@param lobby ShellLobby
---@param seat ShellSeat
---@param name string
---@param said ShellSaid? The last that this player said.
---@return Widget
local function row(shell, lobby, seat, name, said)
  local color = COLORS[(seat.seat - 1) % #COLORS + 1]
  local note = not seat.connected and "away"
    or seat.spectator and "watching"
    or seat.is_me and "you"
  local content = said and chat.content(said, 52, { size = 20, color = "#1d66c2", wrap = false })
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
    ui.column({
      width = "fill",
      gap = 0,
      align = "start",
      ui.text({ name, wrap = false }),
      said and not said.is_icon and content,
    }),
    said and said.is_icon and content,
    note and ui.text({ note, size = 20, color = parts.FAINT }),
    seat.is_host and parts.picture("crown", 52),
    mute(shell, lobby, seat, name),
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
local function card(shell, lobby)
  local list, times = { width = "fill", height = "fill", gap = 8, padding = 10 }, {}
  for index = 1, math.min(#lobby.knocks, MOST_SHOWN) do
    list[index] = knocker(shell, lobby.knocks[index])
  end
  local last_said = {}
  for _, line in ipairs(shell.said) do
    last_said[line.player] = line
  end
  for index = 1, math.min(#lobby.seats, MOST_SHOWN) do
    local seat = lobby.seats[index]
    local name = parts.name(seat)
    times[name] = (times[name] or 0) + 1
    -- In front, where a long name cannot push it out of sight.
    if times[name] > 1 then name = "(" .. times[name] .. ") " .. name end
    table.insert(list, row(shell, lobby, seat, name, last_said[seat.player]))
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

---@param shell Shell
---@param lobby ShellLobby
---@return Widget|false
local function tools(shell, lobby)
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
  local width = parts.half_width(shell)
  local code = invitation(shell, lobby, width)
  local players = { card(shell, lobby), tools(shell, lobby) }
  if parts.is_tall(shell) then
    return ui.column({ width = width, height = "fill", code, players, last })
  end
  return ui.row({
    height = "fill",
    gap = 18,
    ui.column({ width = width, height = "fill", gap = 7, code, parts.spring(), last }),
    ui.column({ width = width, height = "fill", players }),
  })
end

return seats
