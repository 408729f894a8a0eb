-- A rival for a young child: it swipes about once a second, aims roughly, and takes it easy when
-- it is ahead.

local PAUSE = 0.7 -- seconds between swipes, at the least
local MERCY = 1.6 -- seconds more when it leads by half the target
local WOBBLE = 0.3 -- how far a swipe may be off, as a share of a full one

---@type Bot
local bot = { state = { swipe_at = 0 } }

---How far the bot is ahead of the best of the others, from 0 to 1.
---@param game SeatGame
---@param me Player
---@return number
local function lead(game, me)
  local best = 0
  for _, player in ipairs(game.players) do
    if player ~= me then best = math.max(best, player.score) end
  end
  return math.clamp((me.score - best) / (game.state.target / 2), 0, 1)
end

function bot.input(game, me)
  local state, ball = game.state, me.ball
  if state.phase ~= "playing" or not ball then
    game.memory.swipe_at = game.time + PAUSE
    return
  end
  if game.time < game.memory.swipe_at then return end
  game.memory.swipe_at = game.time + PAUSE * (1 + math.random()) + MERCY * lead(game, me)

  local rival = state.king ~= me and state.king and state.king.ball
  local way = (rival or state.zone).position - ball.position
  if rival and game.time >= me.blast_at and vector.magnitude(way) < state.blast_reach * 0.6 then
    game:call("blast")
    return
  end

  -- A ball rolls about as many metres as its speed, so this stops at the centre, or rams a rival.
  local poke = (way * (rival and 1.8 or 1) - ball.velocity) / 9
  local slip = vec(math.random() * 2 - 1, 0, math.random() * 2 - 1) * WOBBLE
  return { poke = vec(poke.x, 0, poke.z) + slip }
end

return bot
