-- What players say to each other. All of it is shown as plain text, whoever wrote it.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

local KEY = "f2"
local MOST_BUBBLES = 4

local chat = {}

---@param line ShellSaid
---@param side number Of an icon.
---@param props table For a text.
---@return Widget
function chat.content(line, side, props)
  if line.is_icon then return parts.icon(line.text, side) end
  props[1], props.align = line.text, "start"
  return ui.text(props)
end

---@param shell Shell
---@param lobby ShellLobby
---@param side number
---@param props ButtonProps
---@return Widget|false
function chat.button(shell, lobby, side, props)
  if not lobby.chat or shell.replay then return false end
  props.id, props.key = "Chat", props.key or KEY
  props.press = function() shell.memory.panel = "chat" end
  return parts.key("chat", side, props)
end

---The newest lines, over a match. They are faint enough to let taps through to the game.
---@param shell Shell
---@return Widget
function chat.bubbles(shell)
  local column = { anchor = "top-left", width = 380, margin = 12, y = 72, gap = 4, align = "start" }
  for _, line in ipairs(shell.said) do
    if line.fresh then
      if #column == MOST_BUBBLES then table.remove(column, 1) end
      local bubble = ui.row({
        padding = 8,
        gap = 8,
        radius = 16,
        background = "#0a12307f",
        theme = { color = "white", shadow = true, size = 22 },
        ui.text({ parts.cut(line.name, 12), color = parts.YELLOW, wrap = false }),
        chat.content(line, 48, {}),
      })
      table.insert(column, bubble)
    end
  end
  return ui.column(column)
end

---@param shell Shell
---@return Widget
local function history(shell)
  local list = { width = "fill", height = "fill", gap = 6, align = "start" }
  for index = #shell.said, 1, -1 do
    local line = shell.said[index]
    local row = ui.row({
      gap = 10,
      ui.text({ parts.cut(line.name, 12), size = 22, color = parts.FAINT, wrap = false }),
      chat.content(line, 48, { size = 26 }),
    })
    table.insert(list, row)
  end
  if #list == 0 then list[1] = parts.note("Nobody has said anything yet.") end
  return parts.card({ width = "fill", height = "fill", ui.list(list) })
end

---@param shell Shell
---@return Widget
local function typing(shell)
  local memory = shell.memory
  local draft = memory.draft or ""
  local function send()
    -- The last letters may have come in this very frame.
    if (memory.draft or ""):find("%S") then shell:say(memory.draft) end
    memory.draft = nil
  end
  return ui.row({
    width = "fill",
    ui.entry({
      id = "Message",
      value = draft,
      hint = "Write here",
      max = shell.chat_length,
      width = "fill",
      height = 72,
      align = "start",
      background = parts.PAPER,
      change = function(text) memory.draft = text end,
      press = send,
    }),
    parts.key("play", 72, {
      id = "Send",
      background = parts.GREEN,
      enabled = draft:find("%S") ~= nil,
      press = send,
    }),
  })
end

---@param shell Shell
---@param rules ShellChat
---@param width number
---@return Widget
local function presets(shell, rules, width)
  ---@param text string
  ---@return fun()
  local function say(text)
    return function()
      shell:say(text)
      shell.memory.panel = nil
    end
  end
  local icons, side = { columns = 4, gap = 10 }, parts.share(4, width - 16, 10, 140)
  for index, name in ipairs(rules.icons) do
    icons[index] = ui.button({
      parts.icon(name, math.min(side - 12, 58)),
      id = index .. " " .. name,
      width = side,
      height = 76,
      padding = 0,
      background = parts.PAPER,
      press = say(name),
    })
  end
  local phrases = { columns = 2, gap = 10, width = "fill" }
  for index, phrase in ipairs(rules.phrases) do
    phrases[index] = ui.button({
      phrase,
      width = "fill",
      height = 60,
      size = #phrase > 12 and 19 or 25,
      padding = 6,
      press = say(phrase),
    })
  end
  return ui.list({ width = width, padding = 8, gap = 10, ui.grid(icons), ui.grid(phrases) })
end

---The whole screen.
---@param shell Shell
---@param lobby ShellLobby
---@param rules ShellChat
---@return Widget
function chat.panel(shell, lobby, rules)
  local muted = false
  for _, seat in ipairs(lobby.seats) do
    muted = muted or seat.is_me and seat.muted
  end
  local tall, width = parts.is_tall(shell), parts.half_width(shell)
  local said = ui.column({
    width = width,
    height = "fill",
    rules.free_text and not muted and typing(shell),
    history(shell),
  })
  local choices = muted
      and parts.card({ width = width, parts.picture("muted", 96), "Your chat has been turned off" })
    or presets(shell, rules, width)
  local body = { height = "fill", gap = 18, align = "start", said, choices }
  local function back() shell.memory.panel = nil end
  return parts.page("Chat", back, tall and ui.column(body) or ui.row(body))
end

return chat
