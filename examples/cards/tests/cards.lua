local test = require("kumpu.test")

local function start(match)
  local guest = match:join("Guest", { lag = 150, loss = 10 })
  match:start()
  return guest
end

local function fits(card, top)
  return card.rank == "wild" or card.suit == top.suit or card.rank == top.rank
end

local function held(seat, wanted)
  local game = seat:game()
  for _, card in ipairs(game.me.hand) do
    if wanted(card, game.state.top) then return card end
  end
end

local function has_turn(seat)
  local game = seat:game()
  return game.state.turn ~= nil and game.state.turn.id == game.me.id
end

-- Both players draw until the one whose turn it is holds such a card. Returns them, the other and it.
local function draw_until(match, guest, wanted)
  local seat, other = match.host, guest
  for _ = 1, 40 do
    match:run_until(function() return has_turn(seat) and not has_turn(other) end)
    local card = held(seat, wanted)
    if card then return seat, other, card end
    seat:press("Draw")
    seat, other = other, seat
  end
  error("no such card came up")
end

local function playable(rank)
  return function(card, top) return card.rank == rank and fits(card, top) end
end

test.case("each sees their own hand alone, and nobody sees the deck", function(match)
  for _, seat in ipairs({ match.host, start(match) }) do
    local game = seat:game()
    local other = game.players[3 - game.me.seat]
    test.equal(#game.me.hand, 5)
    test.equal(other.held, 5)
    test.equal(other.hand, nil)
    test.equal(game.state.deck, nil)
  end
end)

test.case("tapping a card that fits plays it and passes the turn", function(match)
  local seat, other, card = draw_until(
    match,
    start(match),
    function(it, top) return tonumber(it.rank) and fits(it, top) end
  )
  local before = seat:game().me.held
  seat:press(card.suit .. " " .. card.rank)
  match:run(1)
  test.equal(other:game().state.top, card)
  test.equal(#seat:game().me.hand, before - 1)
  assert(other:shows("Your turn!"))
end)

test.case("the host refuses a wrong turn, a wrong card and a card that is not held", function(match)
  local guest = start(match)
  local seat, other, card = draw_until(match, guest, function(it, top) return not fits(it, top) end)
  local top = seat:game().state.top
  seat:call("play", card)
  seat:call("play", top)
  other:call("draw")
  for _, theirs in ipairs(other:game().me.hand) do
    other:call("play", theirs)
  end
  match:run(2)
  test.equal(#match.host:events("played"), 0)
  assert(has_turn(seat))
end)

for rank, penalty in pairs({ skip = 0, ["+2"] = 2 }) do
  test.case(rank .. " costs the next player their turn and " .. penalty .. " cards", function(match)
    local seat, other, card = draw_until(match, start(match), playable(rank))
    local before = other:game().me.held
    seat:call("play", card)
    match:run(1)
    test.equal(other:game().state.top, card)
    test.equal(#other:game().me.hand, before + penalty)
    assert(has_turn(seat))
  end)
end

test.case("a wild card becomes the shape that its player picks", function(match)
  local seat, other, card = draw_until(match, start(match), playable("wild"))
  seat:press(card.suit .. " wild")
  match:run(0.1)
  seat:press("leaf")
  match:run(1)
  test.equal(other:game().state.top, { rank = "wild", suit = "leaf" })
end)

test.case("a player who waits too long draws, and one who leaves is passed over", function(match)
  local guest = start(match)
  match:run(31)
  test.equal(match.host:game().me.held, 6)
  assert(has_turn(guest))
  guest:leave()
  match:run(0.5)
  assert(has_turn(match.host))
end)

test.case("a bot empties its hand and wins, and Play again deals anew", function(match)
  match:add_bot()
  match:add_bot()
  match:start()
  match:run_until(function()
    if has_turn(match.host) then match.host:call("draw") end
    return match.host:can_press("Play again")
  end, 300)
  test.equal(match.host:game().state.winner.held, 0)
  match.host:press("Play again")
  match:run(0.5)
  test.equal(#match.host:game().me.hand, 5)
end)
