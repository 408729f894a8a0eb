-- The behaviour of the sensor inside each goal in scenes/pitch.rgs.
local kumpu = require("kumpu")
local teams = require("teams")

local CHEER = 2.5 -- seconds until the next round

---@type Behaviour
local goal = { props = { counts_for = kumpu.enum(teams.names) } }

function goal.trigger(game, self, other)
  local state, team = game.state, self.props.counts_for
  if other ~= state.ball or state.phase ~= "playing" then return end
  state.phase, state.scored = "goal", team
  state.goals[team] = state.goals[team] + 1

  local scorer = state.last_touch
  if scorer and scorer.team == team then scorer.goals = scorer.goals + 1 end
  game:emit("goal", team, other.position)
  game:after(CHEER, "next_round")
end

return goal
