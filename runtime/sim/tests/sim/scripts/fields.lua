local kumpu = require("kumpu")
local tools = require("tools")
local equal, near, wait = tools.equal, tools.near, tools.wait

local Card = { rank = 1, face_up = false }

local test = {
  state = {
    health = kumpu.number({ min = 1, max = 10 }),
    aim = kumpu.vector({ max = 2 }),
    phase = kumpu.enum({ "wait", "play" }),
    tint = kumpu.color({ default = "red" }),
    exact = 0.1,
    stepped = kumpu.number({ step = 0.5 }),
    text = kumpu.string({ max = 3 }),
    numbers = kumpu.list(0),
    others = kumpu.list(0, { default = { 7, 8 } }),
    deck = kumpu.list(Card),
    top = Card,
    grid = kumpu.list(kumpu.list(0)),
    scores = kumpu.map("", 0),
    slots = kumpu.map(0, Card),
    votes = kumpu.map(kumpu.player(), kumpu.player()),
    target = kumpu.entity(),
    crowd = kumpu.list(kumpu.entity()),
    hits = kumpu.map(kumpu.entity(), 0),
    pair = { first = kumpu.entity(), second = kumpu.entity() },
  },
  player = { hand = kumpu.list(Card) },
}

function test.each_type_starts_at_its_default(game)
  local state = game.state
  equal(state.health, 1)
  equal(state.aim, vec(0, 0, 0))
  equal(state.phase, "wait")
  equal(state.tint, vec(1, 0, 0))
  equal(state.text, "")
  equal(table.concat(state.others, " "), "7 8")
  equal(next(state.scores), nil)
  equal(state.top.rank, 1)
  equal(state.target, nil)
end

function test.values_are_fitted_to_their_type_when_the_tick_ends(game)
  local state = game.state
  state.health, state.aim, state.tint, state.top = 99, vec(0, 30, 40), "#00f", { face_up = true }
  state.exact, state.stepped, state.text = 2 ^ 53 - 1, 0.3, "ä王🙂"
  wait(1)
  equal(state.health, 10)
  near(state.aim, vec(0, 1.2, 1.6))
  equal(state.tint, vec(0, 0, 1))
  equal(state.top.rank, 1)
  equal(state.exact, 2 ^ 53 - 1)
  equal(state.stepped, 0.3)
  equal(state.text, "ä王🙂")
end

function test.the_table_library_works_on_lists(game)
  local function after_a_tick()
    wait(1)
    return table.concat(game.state.numbers, " ")
  end
  game.state.numbers = { 3, 1 }
  table.insert(game.state.numbers, 2)
  equal(after_a_tick(), "3 1 2")
  table.sort(game.state.numbers)
  equal(after_a_tick(), "1 2 3")
  table.insert(game.state.numbers, 1, table.remove(game.state.numbers))
  equal(after_a_tick(), "3 1 2")
  game.state.numbers[#game.state.numbers] = nil
  table.move(game.state.others, 1, 2, 3, game.state.numbers)
  equal(after_a_tick(), "3 1 7 8")
  equal(table.find(game.state.numbers, 7), 3)
  table.clear(game.state.numbers)
  equal(after_a_tick(), "")
end

function test.records_move_between_lists(game)
  for rank = 1, 5 do
    table.insert(game.state.deck, { rank = rank })
  end
  wait(1)
  local first, second = game.players[1], game.players[2]
  table.insert(first.hand, table.remove(game.state.deck, 1))
  game.state.top = table.remove(game.state.deck)
  table.sort(game.state.deck, function(a, b) return a.rank > b.rank end)
  wait(1)
  first.hand[1].face_up = true
  first.hand, second.hand = second.hand, first.hand
  wait(1)
  equal(#first.hand, 0)
  equal(second.hand[1].face_up, true)
  equal(game.state.top.rank, 5)
  equal(game.state.deck[1].rank .. game.state.deck[3].rank, "42")
end

function test.a_table_in_two_places_becomes_two_tables(game)
  local state = game.state
  state.numbers, state.grid, state.deck =
    state.others, { state.others, state.others }, { state.top }
  table.insert(state.deck, state.top)
  wait(1)
  state.numbers[1], state.grid[1][1], state.deck[1].rank = 1, 2, 3
  wait(1)
  equal(state.others[1] .. state.numbers[1] .. state.grid[1][1] .. state.grid[2][1], "7127")
  equal(state.top.rank .. state.deck[1].rank .. state.deck[2].rank, "131")
end

function test.a_frozen_constant_can_be_assigned_and_then_changed(game)
  local constant = table.freeze({ 1, 2 })
  game.state.numbers = constant
  wait(1)
  table.insert(game.state.numbers, 3)
  wait(1)
  equal(#game.state.numbers .. #constant, "32")
end

function test.maps_gain_and_lose_keys(game)
  local state, first, second = game.state, game.players[1], game.players[2]
  state.scores.red, state.scores.blue, state.votes[first] = 1, 2, second
  state.slots = { { rank = 4 }, [-0.5] = { rank = 5 } }
  wait(1)
  state.scores.red, state.scores.green, state.slots[2] = nil, 3, state.slots[1]
  wait(2)
  equal(state.scores.red, nil)
  equal(state.scores.blue + state.scores.green, 5)
  equal(state.votes[first], second)
  equal(state.slots[2].rank + state.slots[-0.5].rank, 9)
end

function test.a_table_stays_the_same_table_when_a_record_is_added_to_it(game)
  local deck = game.state.deck
  table.insert(deck, { rank = 2 })
  wait(1)
  local first = deck[1]
  table.insert(deck, { rank = 3 })
  wait(1)
  assert(game.state.deck == deck and deck[1] == first and deck[2].face_up == false)
end

function test.a_destroyed_entity_leaves_every_field_when_the_tick_ends(game)
  local state, gone, kept = game.state, game:spawn({}), game:spawn({})
  state.target, state.crowd, state.hits = gone, { gone, kept, gone }, { [gone] = 1, [kept] = 2 }
  state.pair = { first = gone, second = kept }
  wait(1)
  gone:destroy()
  equal(state.target, gone)
  wait(1)
  equal(state.target, nil)
  equal(#state.crowd, 1)
  equal(state.crowd[1], kept)
  equal(next(state.hits, next(state.hits)), nil)
  equal(state.hits[kept], 2)
  equal(state.pair.first, nil)
  state.pair.first, state.target = kept, gone
  wait(1)
  equal(state.pair.first, kept)
  equal(state.target, nil)
end

function test.players_have_their_built_in_fields(game)
  local host, guest = game.players[1], game.players[2]
  equal(guest.id .. guest.name .. guest.seat, "2P22")
  assert(host.is_host and not guest.is_host and guest.connected and not guest.is_bot)
  equal(game.me, nil)
end

function test.zero_normalises_to_zero()
  equal(vector.normalize(vec(0, 0, 0)), vector.zero)
  near(vector.normalize(vec(0, 3, 4)), vec(0, 0.6, 0.8))
end

function test.random_numbers_keep_to_their_range()
  local seen = {}
  for _ = 1, 200 do
    local fraction = math.random()
    assert(fraction >= 0 and fraction < 1)
    seen[math.random(3)], seen[math.random(4, 5)] = "x", "y"
  end
  equal(table.concat(seen), "xxxyy")
  equal(seen[0], nil)
end

return test
