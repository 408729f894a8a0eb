-- The colours and the pieces that the screens share.
local ui = require("kumpu.ui")

local parts = {
  INK = "#27355c",
  FAINT = "#66749b",
  PAPER = "#fffdf6",
  WELL = "#e6ecf7",
  SKY = "#a5dffc",
  GREEN = "#62d26f",
  BLUE = "#69bcff",
  YELLOW = "#ffcf45",
  RED = "#ff8d7e",
  -- In the order of their numbers in a code.
  ICONS = string.split(
    "sun moon star heart apple fish cat bird tree flower car boat house ball key cake",
    " "
  ),
  BACK_KEYS = { "escape", "pad_b" },
}

---@type Theme
parts.THEME = {
  color = parts.INK,
  on_accent = parts.INK,
  accent = parts.YELLOW,
  track = parts.WELL,
  shadow = false,
  radius = 24,
  gap = 14,
}

---@generic T: table
---@param props T
---@param defaults table
---@return T
local function fill_in(props, defaults)
  for key, value in pairs(defaults) do
    if props[key] == nil then props[key] = value end
  end
  return props
end

---@param name string
---@param size number
---@param color? Color
---@return Widget
function parts.picture(name, size, color)
  return ui.image({ "assets/shell/" .. name .. ".svg", size = size, color = color })
end

---@param name string
---@param size number
---@return Widget
function parts.icon(name, size) return parts.picture("icons/" .. name, size) end

---Cuts a name that others chose, at a character.
---@param text string
---@param most integer
---@return string
function parts.cut(text, most)
  text = text:gsub("%c", " ")
  if (utf8.len(text) or 0) <= most then return text end
  return text:sub(1, utf8.offset(text, most) - 1) .. "…"
end

---@param seat ShellSeat
---@return string
function parts.name(seat)
  return seat.name:find("%S") and parts.cut(seat.name, 24) or "Player " .. seat.seat
end

---@return Widget
function parts.spring() return ui.stack({ width = "fill", height = "fill" }) end

---A button with a picture, and its words beside it.
---@param picture string
---@param words string
---@param props ButtonProps
---@return Widget
function parts.button(picture, words, props)
  props[1], props[2] = parts.picture(picture, 52), words
  return ui.button(fill_in(props, { size = 30, height = 88 }))
end

---Whether two parts of a screen go one above the other, and not side by side.
---@param shell Shell
---@return boolean
function parts.is_tall(shell) return shell.screen.height >= 800 end

---The width of one of those parts.
---@param shell Shell
---@return number
function parts.half_width(shell)
  return parts.is_tall(shell) and 564 or math.min(520, shell.screen.width / 2 - 27)
end

---Like `parts.button`, but the words are left out where two halves of the screen are too narrow.
---@param shell Shell
---@param picture string
---@param words string
---@param props ButtonProps
---@return Widget
function parts.half_button(shell, picture, words, props)
  local button = parts.button(picture, words, fill_in(props, { id = words, width = "fill" }))
  if not parts.is_tall(shell) and shell.screen.width < 900 then button[2] = nil end
  return button
end

---A button that is only a picture.
---@param picture string
---@param side number
---@param props ButtonProps
---@return Widget
function parts.key(picture, side, props)
  props[1] = parts.picture(picture, side * 0.76)
  return ui.button(
    fill_in(
      props,
      { id = picture, width = side, height = side, padding = 0, background = parts.PAPER }
    )
  )
end

---@param props GroupProps
---@return Widget
function parts.card(props)
  return ui.column(fill_in(props, { background = parts.PAPER, padding = 18, radius = 30 }))
end

---A card in the middle of the screen: a picture, a few large words, and what follows.
---@param picture Widget
---@param title string
---@param rest Child
---@return Widget
function parts.notice(picture, title, rest)
  local words = ui.text({ title, size = 38, wrap = false })
  return parts.card({ width = 560, margin = 8, padding = 24, picture, words, rest })
end

---Dims a running match, and keeps all input from it.
---@param content Child
---@param color? Color
---@return Widget
function parts.veil(content, color)
  return ui.stack({
    modal = true,
    width = "fill",
    height = "fill",
    radius = 0,
    background = color or "#16224acc",
    content,
  })
end

---@param text string
---@return Widget
function parts.note(text) return ui.text({ text, size = 24, color = parts.FAINT }) end

---A whole screen, with Back and a title at its top.
---@param title string
---@param back fun()
---@param body Child
---@param corner? Child What stands across from Back.
---@return Widget
function parts.page(title, back, body, corner)
  return ui.column({
    width = "fill",
    height = "fill",
    padding = 18,
    ui.row({
      width = "fill",
      parts.key("back", 80, { id = "Back", press = back, key = parts.BACK_KEYS }),
      ui.text({ title, size = 38, width = "fill", wrap = false }),
      ui.stack({ width = 80, corner }),
    }),
    body,
  })
end

---The side of each of `count` squares that share a width.
---@param count integer
---@param width number
---@param gap number
---@param most number
---@return number
function parts.share(count, width, gap, most) return math.min(most, (width + gap) / count - gap) end

---How many of a code's icons go in a row. A long one takes two.
---@param count integer
---@return integer
function parts.columns(count) return count > 7 and math.ceil(count / 2) or count end

---A code as its icons, each over the name that says it.
---@param code string[]
---@param width number
---@return Widget
function parts.code(code, width)
  local columns = parts.columns(#code)
  local room = parts.share(columns, width, 8, 116)
  local side = columns < #code and math.min(room, 60) or room
  local grid = { columns = columns, gap = 8 }
  for index, name in ipairs(code) do
    local words = ui.text({ name, size = math.min(columns < #code and 18 or 24, room * 0.28) })
    grid[index] = ui.column({ width = room, gap = 0, parts.icon(name, side), words })
  end
  return ui.grid(grid)
end

---Three dots that hop, for a wait.
---@param shell Shell
---@return Widget
function parts.dots(shell)
  local row = { height = 44, align = "end" }
  for index, color in ipairs({ parts.RED, parts.YELLOW, parts.GREEN }) do
    local hop = math.max(0, math.sin(shell:clock() * 6 - index * 0.9))
    row[index] =
      ui.stack({ width = 24, height = 24, radius = 12, background = color, y = -hop * 18 })
  end
  return ui.row(row)
end

---@param shell Shell
---@return Widget
function parts.backdrop(shell)
  local width, height = shell.screen.width, shell.screen.height
  return ui.stack({
    width = "fill",
    height = "fill",
    background = parts.SKY,
    radius = 0,
    ui.image({ "assets/shell/cloud.svg", width = 190, x = -width * 0.34, y = -height * 0.27 }),
    ui.image({ "assets/shell/cloud.svg", width = 130, x = width * 0.38, y = -height * 0.39 }),
    ui.image({ "assets/shell/hills.svg", width = width, height = width / 4, anchor = "bottom" }),
  })
end

return parts
