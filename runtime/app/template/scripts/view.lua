-- The view: it runs on each screen, and reads the match but never writes it.
local ui = require("kumpu.ui")

---@type View
local view = { on = {} }

function view.input(_, controls) return { move = controls.move } end

function view.update(game) game.camera:look_at(vec(0, 0, -1), vec(0, 16, -13)) end

---@param game ViewGame
---@param at Vector
function view.on.caught(game, at) game:effect({ particles = { burst = 40 }, color = "gold" }, at) end

function view.ui(game)
  local scores = {}
  for _, player in ipairs(game.players) do
    table.insert(scores, ui.text({ player.name .. ": " .. player.score }))
  end
  return {
    ui.column({ anchor = "top-right", align = "end", scores }),
    ui.stick({ anchor = "bottom-left" }),
    ui.button({ "Jump", anchor = "bottom-right", input = "jump", key = { "space", "pad_a" } }),
  }
end

return view
