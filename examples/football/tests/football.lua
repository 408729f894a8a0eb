local test = require("kumpu.test")

local function state(match) return match.host:game().state end

local function await(match, phase, seconds)
  match:run_until(function() return state(match).phase == phase end, seconds)
end

-- Runs down the middle of the pitch, with the ball in front, until it is in the goal.
local function score(match, seat, x)
  await(match, "playing")
  seat:input({ move = vec(x, 0, 0) })
  await(match, "goal")
  seat:input({})
end

test.case("each arrival joins the smaller team, in its own half", function(match)
  local second = match:join()
  match:join()
  match:start()
  second:leave()
  test.equal(match:join():game().me.team, "blue")
  local sizes = { red = 0, blue = 0 }
  for _, player in ipairs(match.host:game().players) do
    sizes[player.team] = sizes[player.team] + 1
    test.equal(player.body.position.x > 0, player.team == "red")
  end
  test.equal(sizes, { red = 2, blue = 1 })
end)

test.case("nobody moves before the whistle", function(match)
  match:start()
  match.host:input({ move = vec(-1, 0, 0) })
  match:run(1)
  test.near(match.host:game().me.body.position.x, 4)
end)

test.case("a kick needs the ball in reach, and both screens see where it stops", function(match)
  local guest = match:join("Guest", { lag = 150, loss = 10 })
  match:start()
  await(match, "playing")
  match:run(0.5)
  guest:press("Kick")
  match:run(1)
  test.equal(#match.host:events("kick"), 0)
  guest:input({ move = vec(0.2, 0, 0.04) })
  match:run_until(function() return guest:game().me.body.position.x > -1.6 end)
  guest:input({ kick = true })
  match:run(12)
  test.equal(#guest:events("kick"), 1)
  assert(vector.magnitude(state(match).ball.position) > 3)
  test.near(guest:game().state.ball.position, state(match).ball.position, 0.05)
end)

test.case("a guest sees its own kick before the host does", function(match)
  local guest = match:join("Guest", { lag = 300, loss = 0 })
  match:start()
  await(match, "playing")
  guest:input({ move = vec(0.2, 0, 0) })
  match:run_until(function() return guest:game().me.body.position.x > -1.6 end)
  guest:input({ kick = true })
  match:run(0.1)
  assert(guest:game().state.ball.position.x > 0.5)
  test.near(state(match).ball.position.x, 0)
end)

test.case("a goal counts once, for its scorer, and starts a new round", function(match)
  match:start()
  score(match, match.host, -1)
  await(match, "kickoff")
  local game = match.host:game()
  test.equal(game.state.goals, { red = 1, blue = 0 })
  test.equal({ game.state.round, game.me.goals }, { 2, 1 })
  test.near(game.state.ball.position.x, 0)
  test.near(game.me.body.position.x, 4)
end)

test.case("a player who runs into a goal does not score", function(match)
  match:start()
  match.host:input({ move = vec(1, 0, 0) })
  match:run(6)
  assert(match.host:game().me.body.position.x > 16)
  test.equal(state(match).goals, { red = 0, blue = 0 })
end)

test.case("three goals win, and Play again starts from nothing", function(match)
  match:start()
  for _ = 1, 3 do
    score(match, match.host, -1)
  end
  match:run_until(function() return match.host:shows("Red wins!") end)
  match.host:press("Play again")
  await(match, "kickoff")
  test.equal(state(match).goals, { red = 0, blue = 0 })
end)

test.case("bots play a match to its end", function(match)
  for _ = 1, 3 do
    match:add_bot()
  end
  match:start()
  await(match, "over", 300)
end)
