local ui = require("kumpu.ui")
local teams = require("teams")

local PANEL = "#14284be0"

---@type View
local view = { on = {} }

function view.input(_, controls) return { move = controls.move } end

function view.update(game)
  for _, player in ipairs(game.players) do
    local body = player.body
    if body then
      local visual = game:visual(body)
      local step = math.sin(game.time * 16 + player.seat) * vector.magnitude(body.velocity) / 7
      visual.offset = vec(0, math.abs(step) * 0.2, 0)
      visual.rotation = body.rotation + vec(0, 0, step * 0.15)
      visual.label = player ~= game.me and player.name or nil
    end
  end

  local body = game.me.body
  if not body then return end
  local feet = vec(body.position.x, 0.02, body.position.z)
  game:draw({ shape = "cylinder", size = vec(2, 0.02, 2), position = feet, color = "yellow" })
  -- On an upright phone the pitch runs up the screen. `controls.move` follows the camera.
  local side = teams[game.me.team].side
  local back = game.screen.portrait and vec(side * 12, 17, 0) or vec(0, 17, -13)
  local focus = vector.lerp(body.position, game.state.ball.position, 0.35) * vec(0.75, 0, 0.6)
  game.camera:look_at(focus, focus + back)
end

---@param game ViewGame
function view.on.whistle(game) game:sound("assets/whistle.ogg") end

---@param game ViewGame
function view.on.over(game) game:sound("assets/whistle.ogg", { pitch = 0.8 }) end

---@param game ViewGame
---@param at Vector
function view.on.kick(game, at)
  game:sound("assets/kick.ogg")
  game:effect({ particles = { burst = 10, life = 0.4 }, color = "white" }, at)
end

---@param game ViewGame
---@param team string
---@param at Vector
function view.on.goal(game, team, at)
  local fountain =
    { burst = 120, life = 2, size = 0.5, velocity = vec(0, 8, 0), spread = 6, gravity = 9 }
  game:effect({ particles = fountain, color = teams[team].color }, at)
  game:sound("assets/cheer.ogg")
  game.camera:shake(0.2)
end

---@param game ViewGame
---@return Widget
local function scoreboard(game)
  local board = ui.row({ anchor = "top", padding = 8, background = PANEL })
  for _, team in ipairs(teams.names) do
    local goals = ui.text({ game.state.goals[team], size = 44 })
    table.insert(
      board,
      ui.stack({ goals, width = 76, radius = 14, background = teams[team].color })
    )
  end
  table.insert(board, 2, ui.text({ "First to " .. game.state.goals_to_win, size = 22 }))
  return board
end

---@param game ViewGame
---@return Widget
local function results(game)
  local scorers = {}
  for _, player in ipairs(game.players) do
    local balls = {}
    for goal = 1, player.goals do
      balls[goal] = ui.image({ "assets/ball.svg", size = 32 })
    end
    table.insert(
      scorers,
      ui.row({ ui.text({ player.name, wrap = false, color = teams[player.team].color }), balls })
    )
  end
  return ui.column({
    modal = true,
    padding = 28,
    background = PANEL,
    ui.text({ teams[game.state.scored].title .. " wins!", size = 56 }),
    ui.grid({ columns = 2, scorers }),
    ui.row({
      ui.button({ "Play again", press = function() game:call("again") end }),
      ui.button({ "Exit", press = function() game:leave() end }),
    }),
  })
end

---@param words string
---@param team string
---@return Widget
local function banner(words, team)
  return ui.text({ words, y = -140, size = 44, padding = 16, background = teams[team].color })
end

function view.ui(game)
  local state, team = game.state, game.me.team
  if state.phase == "over" then return { scoreboard(game), results(game) } end
  return {
    scoreboard(game),
    state.phase == "kickoff"
      and banner("Round " .. state.round .. ": you are " .. teams[team].title, team),
    state.phase == "goal" and banner("Goal!", state.scored),
    game.screen.device == "touch" and ui.stick({ anchor = "bottom-left" }),
    ui.button({
      anchor = "bottom-right",
      input = "kick",
      key = { "space", "pad_a" },
      ui.column({ gap = 0, ui.image({ "assets/ball.svg", size = 80 }), "Kick" }),
    }),
  }
end

return view
