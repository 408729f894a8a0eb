local parts = require("shell.parts")
local ui = require("kumpu.ui")

-- The host's network may be larger or smaller than ours, and its code longer or shorter.
local SHORTEST, LONGEST = 3, 8
local GAP = 10

---@param code string[]
---@param count integer
---@param width number
---@return Widget
local function boxes(code, count, width)
  local side = parts.share(count, width, 8, 104)
  local row = { gap = 8, height = 104 }
  for index = 1, count do
    row[index] = ui.stack({
      width = side,
      height = side,
      radius = side / 5,
      background = parts.WELL,
      border = index == #code + 1 and 5 or 0,
      border_color = parts.BLUE,
      code[index] and parts.icon(code[index], side * 0.84),
    })
  end
  return ui.row(row)
end

---@param code string[]
---@param room number
---@return Widget
local function pad(code, room)
  local side = parts.share(4, room, GAP, 132)
  local grid = { columns = 4, gap = GAP }
  for index, name in ipairs(parts.ICONS) do
    grid[index] = parts.key("icons/" .. name, side, {
      id = name,
      press = function()
        if #code < LONGEST then table.insert(code, name) end
      end,
    })
  end
  return ui.grid(grid)
end

---@type ShellScreen
return function(shell)
  local memory, screen = shell.memory, shell.screen
  memory.code = memory.code or {}
  local code = memory.code
  local tall = parts.is_tall(shell)
  local cramped = tall and screen.height < 1030
  local room = tall and math.min(564, screen.height - 410) or math.min(468, screen.width / 2 - 27)
  local width = tall and 564 or math.min(520, screen.width - room - 54)

  local entered = parts.card({
    width = width,
    not cramped and parts.note("Tap the pictures that are on the host's screen"),
    boxes(code, math.max(shell.code_length, SHORTEST, #code), width - 36),
  })
  local actions = ui.row({
    width = width,
    parts.key("erase", 96, {
      id = "Erase",
      background = parts.RED,
      enabled = #code > 0,
      key = { "backspace", "pad_x" },
      press = function() table.remove(code) end,
    }),
    parts.half_button(shell, "play", "Connect", {
      height = 96,
      size = 36,
      background = #code >= shell.code_length and parts.GREEN or parts.PAPER,
      enabled = #code >= SHORTEST,
      press = function() shell:join(code) end,
    }),
  })
  local body = tall and ui.column({ entered, pad(code, room), actions, gap = 20 })
    or ui.row({ pad(code, room), ui.column({ entered, actions, gap = 20 }), gap = 18 })

  local function back()
    memory.page, memory.code = nil, nil
  end
  return parts.page("Join Game", back, ui.stack({ width = "fill", height = "fill", body }))
end
