-- How cards look.
local ui = require("kumpu.ui")

local COLORS = { heart = "#f0484f", star = "#f5a210", leaf = "#27ad5f", drop = "#2f8bf0" }

local faces = { colors = COLORS }

---@param card Card
---@param width number
---@param chosen? boolean A wild card on the table shows the suit that it was played as.
---@return Widget
function faces.front(card, width, chosen)
  local open = card.rank == "wild" and not chosen
  local rank = card.rank == "skip"
      and ui.image({ "assets/skip.svg", size = width * 0.36, margin = width * 0.07 })
    or card.rank ~= "wild" and ui.text({ card.rank, size = width * 0.38 })
  return ui.stack({
    width = width,
    height = width * 1.4,
    radius = width / 7,
    border = width / 22,
    theme = { color = "white" },
    background = open and "#35285c" or COLORS[card.suit],
    ui.column({
      gap = 0,
      rank,
      ui.image({ "assets/" .. (open and "wild" or card.suit) .. ".svg", size = width * 0.62 }),
    }),
  })
end

---@param width number
---@return Widget
function faces.back(width)
  return ui.image({ "assets/back.svg", width = width, height = width * 1.4 })
end

return faces
