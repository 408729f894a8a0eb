-- A rival for a young child: it swipes about once a second, aims roughly, and takes it easy when
-- it is ahead.

local PAUSE = 0.7 -- seconds between swipes, at the least
local MERCY = 1.6 -- seconds more when it is far ahead
local FIGHT = 0.7 -- how often it goes for the king, when it is behind
local WOBBLE = 0.25 -- how far each swipe is off, as a share of a full one

---@type Bot
local bot = { state = { swipe_at = 0 } }

---How easy the bot takes it, from 0 to 1. It tries its best only when it is well behind.
---@param game SeatGame
---@param me Player
---@return number
local function ease(game, me)
  local best = 0
  for _, player in ipairs(game.players) do
    if player ~= me then best = math.max(best, player.score) end
  end
  return math.clamp(0.35 + 2 * (me.score - best) / game.state.target, 0, 1)
end

function bot.input(game, me)
  local state, ball = game.state, me.ball
  if state.phase ~= "playing" or not ball then
    game.memory.swipe_at = game.time + PAUSE
    return
  end
  if game.time < game.memory.swipe_at then return end
  local easy = ease(game, me)
  game.memory.swipe_at = game.time + PAUSE * (1 + math.random()) + MERCY * easy

  -- The further ahead it is, the more often it leaves the king in peace.
  local king = state.king ~= me and state.king
  local rival = king and math.random() < FIGHT - easy and king.ball
  local way = (rival or state.zone).position - ball.position
  if rival and game.time >= me.blast_at and vector.magnitude(way) < state.blast_reach * 0.6 then
    game:call("blast")
    return
  end

  -- A ball rolls about as many metres as its speed, so this stops near the centre, or rams a rival.
  local poke = (way * (rival and 1.5 or 1) - ball.velocity) / 9
  local angle = math.random() * 2 * math.pi
  return {
    poke = vec(poke.x, 0, poke.z) + vec(math.sin(angle), 0, math.cos(angle)) * WOBBLE * (1 + easy),
  }
end

return bot
