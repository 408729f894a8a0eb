local parts = require("shell.parts")
local ui = require("kumpu.ui")

local NAME_LENGTH = 16

---@param shell Shell
---@return integer
local function count(shell) return shell.server ~= "" and 4 or 3 end

---@param shell Shell
---@param picture string
---@param words string
---@param color Color
---@param press fun()
---@return Widget
local function choice(shell, picture, words, color, press)
  if shell.screen.portrait then
    local label = ui.text({ words, size = 42, width = "fill" })
    local height = math.min(160, shell.screen.height / (2 * count(shell)))
    local face = parts.picture(picture, height - 32)
    return ui.button({
      face,
      label,
      width = 480,
      height = height,
      background = color,
      press = press,
    })
  end
  local side = parts.share(count(shell), shell.screen.width - 48, 24, 250)
  local face = ui.column({ gap = 4, parts.picture(picture, side * 0.6), words })
  return ui.button({
    face,
    size = side * 0.14,
    width = side,
    height = side,
    background = color,
    press = press,
  })
end

---@param shell Shell
---@return Widget
local function name_field(shell)
  return ui.row({
    background = parts.PAPER,
    padding = 10,
    parts.picture("face", 64, parts.YELLOW),
    ui.entry({
      -- The program may tidy a name, which must not disturb the typing.
      value = shell.memory.name or shell.name,
      hint = "Your name",
      max = NAME_LENGTH,
      size = 32,
      width = 310,
      height = 64,
      radius = 16,
      change = function(name)
        shell.memory.name = name
        shell:rename(name)
      end,
    }),
    parts.picture("pencil", 44),
  })
end

---@type ShellScreen
return function(shell)
  ---@param page string
  ---@return fun()
  local function open(page)
    return function() shell.memory.page = page end
  end
  local choices = {
    gap = 24,
    choice(shell, "host", "Host Game", parts.GREEN, function() shell:host() end),
    choice(shell, "join", "Join Game", parts.YELLOW, open("join")),
    choice(shell, "find", "Find Game", parts.RED, open("find")),
    shell.server ~= "" and choice(shell, "globe", "Rooms", parts.PAPER, open("rooms")),
  }
  local menu = ui.column({
    gap = 36,
    margin = 16,
    ui.text({ parts.cut(shell.game, 32), size = #shell.game > 18 and 44 or 64 }),
    shell.screen.portrait and ui.column(choices) or ui.row(choices),
    name_field(shell),
  })
  local gear = { id = "Settings", anchor = "top-right", margin = 12, press = open("settings") }
  return { menu, parts.key("gear", 64, gear) }
end
