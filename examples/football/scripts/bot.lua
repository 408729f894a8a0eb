-- The team-mate who is nearest the ball goes for it, and the others cover their goal.
local teams = require("teams")

local GOAL_LINE = 15
local PACE = 0.75 -- of a person's speed

---@type Bot
local bot = { state = { whim = 0, whim_until = 0 } }

---@param v Vector
---@return Vector
local function flat(v) return vec(v.x, 0, v.z) end

---Zero for the one who is nearest the ball, and 1, 2 or 3 for the others by seat.
---@param game SeatGame
---@param me Player
---@return integer
local function role(game, me)
  local team, ball = teams.members(game, me.team), game.state.ball.position
  local nearest, least = 1, math.huge
  for index, mate in ipairs(team) do
    local distance = vector.magnitude(mate.body.position - ball)
    if distance < least then
      nearest, least = index, distance
    end
  end
  table.remove(team, nearest)
  return table.find(team, me) or 0
end

function bot.input(game, me)
  if game.state.phase ~= "playing" or not me.body then return end
  local memory, side = game.memory, teams[me.team].side
  local here, ball = flat(me.body.position), flat(game.state.ball.position)

  -- A whim that changes now and then makes it miss some shots and let some in.
  if game.time >= memory.whim_until then
    memory.whim, memory.whim_until = math.random() * 2 - 1, game.time + 1 + math.random() * 2
  end

  local place = role(game, me)
  if place > 0 then
    local post = vector.lerp(vec(side * GOAL_LINE, 0, memory.whim * 7), ball, 0.3 * place)
    local arrived = vector.magnitude(post - here) < 0.7
    return { move = arrived and vector.zero or vector.normalize(post - here) * PACE * 0.6 }
  end

  local shot = vector.normalize(vec(-side * GOAL_LINE, 0, memory.whim * 3) - ball)
  local to_ball = vector.normalize(ball - here)
  local behind = vector.dot(to_ball, shot)
  if behind > 0.85 then return { move = to_ball * PACE, kick = math.random() < 0.15 } end

  -- It runs round the ball so as not to push it the wrong way, and prods one that is stuck.
  local sideways = vector.normalize(shot * behind - to_ball)
  local spot = ball - shot * 1.6 + sideways * (behind < 0 and 1.6 or 0)
  local stuck = vector.magnitude(game.state.ball.velocity) < 1
  return { move = vector.normalize(spot - here) * PACE, kick = stuck and math.random() < 0.03 }
end

return bot
