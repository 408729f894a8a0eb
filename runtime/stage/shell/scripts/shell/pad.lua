-- The page on which a code is tapped in: that of a friend's match, near or far, or of a server's room.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

-- The host's network may be larger or smaller than ours, and its code longer or shorter.
local SHORTEST, LONGEST_NEAR = 4, 8
local GAP = 10

---@param code string[]
---@param count integer
---@param width number
---@return Widget
local function boxes(code, count, width)
  local columns = parts.columns(count)
  local side = parts.share(columns, width, 8, columns < count and 62 or 104)
  local grid = { columns = columns, gap = 8 }
  for index = 1, count do
    grid[index] = ui.stack({
      width = side,
      height = side,
      radius = side / 5,
      background = parts.WELL,
      border = index == #code + 1 and 5 or 0,
      border_color = parts.BLUE,
      code[index] and parts.icon(code[index], side * 0.84),
    })
  end
  -- A fixed height, so that the keys do not move under a finger as the code grows.
  return ui.stack({ height = 132, ui.grid(grid) })
end

---@param code string[]
---@param longest integer
---@param room number
---@return Widget
local function keys(code, longest, room)
  local side = parts.share(4, room, GAP, 132)
  local grid = { columns = 4, gap = GAP }
  for index, name in ipairs(parts.ICONS) do
    grid[index] = parts.key("icons/" .. name, side, {
      id = name,
      press = function()
        if #code < longest then table.insert(code, name) end
      end,
    })
  end
  return ui.grid(grid)
end

---@param shell Shell
---@param page { title: string, hint: string, length: integer, back: string? }
---@return Widget
return function(shell, page)
  local memory, screen = shell.memory, shell.screen
  memory.code = memory.code or {}
  local code = memory.code
  local longest = math.max(LONGEST_NEAR, shell.room_code_length, shell.online_code_length)
  local tall = parts.is_tall(shell)
  local cramped = tall and screen.height < 1060
  local room = tall and math.min(564, screen.height - 438) or math.min(468, screen.width / 2 - 27)
  local width = tall and 564 or math.min(520, screen.width - room - 54)

  local entered = parts.card({
    width = width,
    not cramped and parts.note(page.hint),
    boxes(code, math.max(page.length, SHORTEST, #code), width - 36),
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
      background = #code >= page.length and parts.GREEN or parts.PAPER,
      enabled = #code >= SHORTEST,
      key = "pad_start",
      press = function() shell:join(code) end,
    }),
  })
  local pad = keys(code, longest, room)
  local body = tall and ui.column({ entered, pad, actions, gap = 20 })
    or ui.row({ pad, ui.column({ entered, actions, gap = 20 }), gap = 18 })

  local function back()
    memory.page, memory.code = page.back, nil
  end
  return parts.page(page.title, back, ui.stack({ width = "fill", height = "fill", body }))
end
