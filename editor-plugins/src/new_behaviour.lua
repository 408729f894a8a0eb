local kumpu = require("kumpu")

local behaviour = {
  -- These appear in the editor's inspector.
  props = { speed = kumpu.number({ default = 1, min = 0, max = 20 }) },
  -- Each entity keeps these for itself.
  state = { touches = 0 },
}

function behaviour.tick(game, self, dt) end

function behaviour.contact(game, self, other) self.state.touches = self.state.touches + 1 end

return behaviour
