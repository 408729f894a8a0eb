local listing = require("shell.listing")
local parts = require("shell.parts")
local ui = require("kumpu.ui")

---@param shell Shell
---@return Widget
local function body(shell)
  if #shell.found == 0 then
    return ui.stack({
      height = "fill",
      parts.notice(parts.picture("find", 140), "Looking for games", {
        parts.note("Ask a friend on the same Wi-Fi to host one."),
        parts.dots(shell),
      }),
    })
  end
  local matches = {}
  for index, game in ipairs(shell.found) do
    matches[index] = {
      id = game.address,
      game = game.game,
      note = parts.cut(game.host, 16),
      code = {},
      players = game.players,
      max_players = game.max_players,
      press = function() shell:join_found(game.address) end,
    }
  end
  return listing(matches, math.min(680, shell.screen.width - 36))
end

---@type ShellScreen
return function(shell)
  return parts.page("Find Game", function() shell.memory.page = nil end, body(shell))
end
