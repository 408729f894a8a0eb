-- It sees its own hand and no other, like any player.
local cards = require("cards")

local THINK = 1.2 -- seconds, so that people can follow

---@type Bot
local bot = { state = { act_at = 0 } }

---The card that keeps the most of its hand playable. A wild one is saved for last.
---@param hand Card[]
---@param top Card
---@return Card?
local function choose(hand, top)
  local counts, longest = {}, cards.suits[1]
  for _, card in ipairs(hand) do
    if card.rank ~= "wild" then
      counts[card.suit] = (counts[card.suit] or 0) + 1
      if counts[card.suit] > (counts[longest] or 0) then longest = card.suit end
    end
  end
  local best, best_worth = nil, -1
  for _, card in ipairs(hand) do
    local wild = card.rank == "wild"
    local worth = wild and 0 or counts[card.suit]
    if cards.fits(card, top) and worth > best_worth then
      best, best_worth = { rank = card.rank, suit = wild and longest or card.suit }, worth
    end
  end
  return best
end

function bot.input(game, me)
  local state, memory = game.state, game.memory
  if state.turn ~= me or game.time < math.max(memory.act_at, state.turn_began + THINK) then
    return
  end
  memory.act_at = game.time + THINK -- the host's answer takes a while to arrive
  local card = choose(me.hand, state.top)
  if card then
    game:call("play", card)
  else
    game:call("draw")
  end
end

return bot
