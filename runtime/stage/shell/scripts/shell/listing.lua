-- Matches to pick from: those on the network, or a server's rooms.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

local MOST_SHOWN = 50

---@class Listed
---@field id string
---@field game string
---@field note string It may be empty.
---@field code string[]
---@field players integer
---@field max_players integer
---@field press fun()

---@param match Listed
---@return Widget
local function entry(match)
  local details = { gap = 4 }
  for index, name in ipairs(match.code) do
    details[index] = parts.icon(name, parts.share(#match.code, 240, 4, 34))
  end
  if match.note ~= "" then
    table.insert(details, ui.text({ match.note, size = 24, color = parts.FAINT, wrap = false }))
  end
  return ui.button({
    id = match.id,
    width = "fill",
    background = parts.PAPER,
    press = match.press,
    parts.picture("host", 76),
    ui.column({
      width = "fill",
      align = "start",
      gap = 2,
      ui.text({ parts.cut(match.game, 64), size = 32, wrap = false, align = "start" }),
      ui.row(details),
    }),
    ui.column({
      gap = 0,
      parts.picture("face", 44, parts.YELLOW),
      ui.text({ match.players .. "/" .. match.max_players, size = 24 }),
    }),
  })
end

---@param matches Listed[]
---@param width Length
---@return Widget
return function(matches, width)
  local list, listed = { width = width, height = "fill" }, {}
  for _, match in ipairs(matches) do
    if #list < MOST_SHOWN and not listed[match.id] then
      listed[match.id] = true
      table.insert(list, entry(match))
    end
  end
  return ui.list(list)
end
