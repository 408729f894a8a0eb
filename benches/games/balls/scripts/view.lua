---@type View
local view = {}

function view.update(game) game.camera:look_down_at(vector.zero, game.state.side * 1.25 + 4) end

return view
