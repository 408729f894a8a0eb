-- `side` is the sign of x in a team's own half.
local teams = {
  names = { "red", "blue" },
  red = { title = "Red", color = "#ff5a4d", side = 1 },
  blue = { title = "Blue", color = "#3d9bff", side = -1 },
}

---Those of a team who are on the pitch, by seat.
---@param game Match
---@param team string
---@return Player[]
function teams.members(game, team)
  local members = {}
  for _, player in ipairs(game.players) do
    if player.body and player.team == team then table.insert(members, player) end
  end
  return members
end

return teams
