-- Match the top card by shape or number, or draw. The first with no cards left wins.
-- There are no entities and no input: players act through RPCs alone.
local kumpu = require("kumpu")
local cards = require("cards")

local HAND = 5
local TURN_SECONDS = 30 -- then the player draws, so that nobody holds the table up

---@type Rules
local rules = {
  state = {
    -- No screen or bot is ever sent these two.
    deck = kumpu.list(cards.declaration, { to = "host" }),
    discards = kumpu.list(cards.declaration, { to = "host" }),
    top = cards.declaration, -- the last discard, with the suit that was picked if it is wild
    turn = kumpu.player(), -- nil once the game is won
    turn_began = 0,
    turn_seconds = TURN_SECONDS,
    winner = kumpu.player(),
  },
  player = {
    hand = kumpu.list(cards.declaration, { to = "owner" }),
    held = 0, -- all that the others may know of the hand
  },
  rpc = {},
}

---Takes a random card, which is as good as a shuffle. Nil when every card is in a hand.
---@param game Game
---@return Card?
local function take(game)
  local state = game.state
  if #state.deck == 0 then
    local last = table.remove(state.discards)
    state.deck, state.discards = state.discards, { last }
  end
  return #state.deck > 0 and table.remove(state.deck, math.random(#state.deck)) or nil
end

---@param game Game
---@param player Player
---@param count integer
local function deal(game, player, count)
  for _ = 1, count do
    local card = take(game)
    if card then table.insert(player.hand, card) end
  end
  player.held = #player.hand
end

---@param game Game
---@param player Player
---@return Player
local function after(game, player)
  return game.players[(table.find(game.players, player) or 0) % #game.players + 1]
end

---@param game Game
---@param player Player
local function give_turn(game, player)
  game.state.turn, game.state.turn_began = player, game.time
  player:emit("your_turn")
end

---@param game Game
---@param player Player
local function draw(game, player)
  if game.state.turn ~= player then return end
  deal(game, player, 1)
  game:emit("drew", player, 1)
  give_turn(game, after(game, player))
end

---@param game Game
---@param player Player
---@param card Card
local function play(game, player, card)
  -- A guest may send any card at any time, so nothing is taken on trust.
  local state, index = game.state, cards.find(player.hand, card)
  if state.turn ~= player or not index or not cards.fits(card, state.top) then return end
  table.insert(state.discards, table.remove(player.hand, index))
  player.held = #player.hand
  state.top = { suit = card.suit, rank = card.rank }
  game:emit("played", player)
  if player.held == 0 then
    state.turn, state.winner = nil, player
    game:emit("won")
    return
  end

  local neighbour = after(game, player)
  if card.rank == "+2" then
    deal(game, neighbour, 2)
    game:emit("drew", neighbour, 2)
  end
  local skips = card.rank == "skip" or card.rank == "+2"
  give_turn(game, skips and after(game, neighbour) or neighbour)
end

function rules.start(game)
  local deck = cards.all()
  local first = table.remove(deck, math.random(7)) -- a plain number opens
  game.state.deck, game.state.discards, game.state.top = deck, { first }, table.clone(first)
  give_turn(game, game.players[1])
end

function rules.join(game, player) deal(game, player, HAND) end

function rules.leave(game, player)
  for _, card in ipairs(player.hand) do
    table.insert(game.state.deck, card)
  end
  if game.state.turn == player then give_turn(game, after(game, player)) end
end

function rules.tick(game)
  local state = game.state
  if state.turn and game.time >= state.turn_began + TURN_SECONDS then draw(game, state.turn) end
end

rules.rpc.play = { args = { cards.declaration }, run = play }
rules.rpc.draw = { run = draw }
rules.rpc.again = {
  run = function(game)
    if not game.state.turn then game:restart() end
  end,
}

return rules
