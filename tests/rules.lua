local test = require("kumpu.test")

local BAD_WIFI = { lag = 150, jitter = 30, loss = 10 }

local function begin(match)
  match:start()
  match:run_until(function() return match.host:game().state.phase == "playing" end)
  match:run(0.5)
end

-- A player as the host has them.
local function truth(match, seat) return match.host:game().players[seat:game().me.seat] end

local function flat(v) return vec(v.x, 0, v.z) end

-- Pokes a ball until it rests on a spot.
local function roll(match, seat, spot)
  for _ = 1, 40 do
    local ball = truth(match, seat).ball
    local way = flat(spot - ball.position)
    if vector.magnitude(way) < 0.2 and vector.magnitude(ball.velocity) < 0.2 then return end
    seat:input({ poke = (way - ball.velocity) / 9 })
    match:run(0.6)
  end
  error("the ball never got there")
end

test.case("balls start apart, and wait for the countdown", function(match)
  local guest = match:join()
  match:start()
  guest:input({ poke = vec(1, 0, 0) })
  match:run(2)
  test.near(flat(truth(match, match.host).ball.position), vec(0, 0, -9))
  test.near(flat(truth(match, guest).ball.position), vec(0, 0, 9))
end)

test.case("a poke acts once on a bad link, and the ball slides on the plane", function(match)
  local guest = match:join("Guest", BAD_WIFI)
  begin(match)
  guest:input({ poke = vec(0.6, 0.8, 0) })
  match:run(10)
  local ball = truth(match, guest).ball
  test.near(ball.position, vec(5.4, 0.8, 9), 0.1)
  test.near(ball.rotation, vector.zero)
  test.near(guest:game().me.ball.position, ball.position, 0.002)
  test.equal(#guest:events("poke"), 1)
end)

test.case("nobody scores outside the zone", function(match)
  begin(match)
  roll(match, match.host, vec(0, 0, -4.6))
  match:run(2)
  test.equal(match.host:game().me.score, 0)
end)

test.case("of two balls in the zone, only the nearer scores", function(match)
  local guest = match:join("Guest", BAD_WIFI)
  begin(match)
  roll(match, match.host, vec(0, 0, -3))
  roll(match, guest, vec(0, 0, 1))
  local far, near = truth(match, match.host).score, truth(match, guest).score
  match:run(2)
  test.equal(truth(match, match.host).score, far)
  test.near(truth(match, guest).score, near + 2, 0.05)
end)

test.case("a ball shoves the one that it hits", function(match)
  local guest = match:join()
  begin(match)
  roll(match, guest, vec(0, 0, -5))
  match.host:input({ poke = vec(0, 0, 1) })
  match:run(3)
  assert(truth(match, guest).ball.position.z > -2)
  test.equal(#guest:events("bump"), 1)
end)

test.case("the fence holds a ball at full speed", function(match)
  begin(match)
  for _ = 1, 60 do
    match.host:input({ poke = vec(0.4, 0, -0.9) })
    match:run(0.1)
    assert(vector.magnitude(match.host:game().me.ball.position) < 16.5)
  end
end)

test.case("an early Blast does nothing, after the start or after the last", function(match)
  local guest = match:join("Guest", BAD_WIFI)
  begin(match)
  for blasts = 0, 1 do
    match:run(2)
    guest:call("blast")
    match:run(3)
    test.equal(#match.host:events("blast"), blasts)
    guest:call("blast")
    match:run_until(function() return #match.host:events("blast") == blasts + 1 end)
  end
end)

test.case("Blast throws a near ball, and neither a far one nor its own", function(match)
  local near, far = match:join("Near", BAD_WIFI), match:join("Far")
  begin(match)
  roll(match, near, vec(0, 0, -6))
  match:run(5)
  match.host:call("blast")
  match:run(3)
  assert(truth(match, near).ball.position.z > 2)
  test.near(flat(truth(match, far).ball.position), vec(9, 0, 0))
  test.near(flat(truth(match, match.host).ball.position), vec(0, 0, -9))
end)

test.case("the first to the target wins, and then the scores stand", function(match)
  local guest = match:join("Guest", BAD_WIFI)
  begin(match)
  roll(match, guest, vector.zero)
  match:run_until(function() return guest:game().state.phase == "results" end, 30)
  match:run(2)
  local game = guest:game()
  test.equal(game.state.winner, game.me)
  test.equal({ game.players[1].score, game.me.score }, { 0, game.state.target })
end)

test.case("nobody can restart a match that is being played", function(match)
  local guest = match:join()
  begin(match)
  guest:call("again")
  match:run(1)
  test.equal(match.host:game().state.phase, "playing")
end)

test.case("an edited target counts in the running match", function(match)
  local guest = match:join("Guest", BAD_WIFI)
  begin(match)
  roll(match, guest, vector.zero)
  match:edit("scripts/rules.lua", "local TARGET = ", "local TARGET = 1 -- ")
  match:run_until(function() return guest:shows("You win!") end, 2)
  test.equal(guest:game().state.target, 1)
end)

test.case("a late joiner gets a ball, and a full wait for Blast", function(match)
  begin(match)
  match:run(6)
  local game = match:join("Late", BAD_WIFI):game()
  assert(game.me.ball)
  test.near(game.me.blast_at - game.time, 4.5, 1)
end)
