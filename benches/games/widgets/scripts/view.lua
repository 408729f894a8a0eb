-- A board of scores, five widgets to a row. Every bar moves, and a fifth of the numbers change.
local ui = require("kumpu.ui")

---@type View
local view = { theme = { size = 10, gap = 2, radius = 4 } }

function view.ui(game)
  local board = { columns = 6 }
  for row = 1, game.state.count / 5 do
    board[row] = ui.row({
      background = "#1c2b4a",
      ui.text({ "Player " .. row, color = "#ffd92e" }),
      ui.bar({ value = (game.time + row / 7) % 1, width = 30, height = 10 }),
      ui.button({ math.floor((game.tick + row) / 5) * row, padding = 1, press = function() end }),
    })
  end
  return ui.grid(board)
end

return view
