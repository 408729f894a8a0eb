local ui = require("kumpu.ui")

local view = {}

function view.input(_, controls)
  return { buzz = controls:pressed("space") or controls.swipe ~= nil, lean = controls.move }
end

function view.ui(game)
  return ui.column({
    "Score " .. game.me.score,
    ui.button({
      "Answer",
      enabled = game.me.score < 2,
      press = function() game:call("answer") end,
    }),
  })
end

return view
