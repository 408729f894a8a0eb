-- The team-mate who is nearest the ball goes for it, and the others cover their goal.
local teams = require("teams")

local GOAL_LINE = 15
local PACE = 0.75 -- of a person's speed

---@type Bot
local bot = { state = { aim = 0, aim_until = 0 } }

---@param v Vector
---@return Vector
local function flat(v) return vec(v.x, 0, v.z) end

---How many team-mates are nearer the ball.
---@param game SeatGame
---@param me Player
---@return integer
local function rank(game, me)
  local ball, nearer = game.state.ball.position, 0
  local distance = vector.magnitude(me.body.position - ball)
  for _, mate in ipairs(teams.members(game, me.team)) do
    if vector.magnitude(mate.body.position - ball) < distance then nearer = nearer + 1 end
  end
  return nearer
end

function bot.input(game, me)
  if game.state.phase ~= "playing" or not me.body then return end
  local memory, side = game.memory, teams[me.team].side
  local here, ball = flat(me.body.position), flat(game.state.ball.position)

  local place = rank(game, me)
  if place > 0 then
    local post = vector.lerp(vec(side * GOAL_LINE, 0, 0), ball, 0.2 * place)
    return {
      move = vector.magnitude(post - here) > 0.7 and vector.normalize(post - here) * PACE or nil,
    }
  end

  -- A new aim now and then makes it miss sometimes, and ends a shoving match between two bots.
  if game.time >= memory.aim_until then
    memory.aim, memory.aim_until = math.random() * 10 - 5, game.time + 0.5 + math.random()
  end
  local shot = vector.normalize(vec(-side * GOAL_LINE, 0, memory.aim) - ball)
  local to_ball = vector.normalize(ball - here)
  local behind = vector.dot(to_ball, shot)
  if behind > 0.7 then
    return {
      move = to_ball * PACE,
      kick = vector.magnitude(ball - here) < 1.6 and math.random() < 0.1,
    }
  end

  -- It runs round the ball, so as not to push it the wrong way.
  local sideways = vector.normalize(shot * behind - to_ball)
  local spot = ball - shot * 1.6 + sideways * (behind < 0 and 1.6 or 0)
  return {
    move = vector.normalize(spot - here) * PACE,
    kick = math.random() < 0.01 and behind > -0.3,
  }
end

return bot
