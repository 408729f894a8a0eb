local test = require("kumpu.test")

local BAD_WIFI = { lag = 150, jitter = 30, loss = 10 }

-- A player as the host has them.
local function truth(match, seat) return match.host:game().players[seat:game().me.seat] end

local function entity(match, name)
  for _, candidate in ipairs(match.host:game().entities) do
    if candidate.name == name then return candidate end
  end
end

local function shots(seat)
  local count = 0
  for _, candidate in ipairs(seat:game().entities) do
    if candidate.tag == "shot" then count = count + 1 end
  end
  return count
end

local function walk(match, seat, x, z)
  match:run_until(function()
    local way = (vec(x, 0, z) - seat:game().me.body.position) * vec(1, 0, 1)
    local arrived = vector.magnitude(way) < 0.3
    seat:input({ move = arrived and vector.zero or vector.normalize(way) })
    return arrived
  end)
end

-- Puts the host and the guest on the garden's middle line, which is clear.
local function duel(match)
  local guest = match:join("Guest", BAD_WIFI)
  match:start()
  walk(match, match.host, 0, 0)
  walk(match, guest, 0, 7)
  match:run(2)
  return guest
end

local function fire(seat, at)
  local way = at:game().me.body.position - seat:game().me.body.position
  seat:input({ shoot = true, aim = vector.normalize(way) })
end

test.case("the jump button lifts a robot, which lands again", function(match)
  match:start()
  match:run(1)
  local ground = match.host:game().me.body.position.y
  match.host:press("jump")
  match:run(0.35)
  test.near(match.host:game().me.body.position.y, ground + 1.6, 0.2)
  match:run(1)
  test.near(match.host:game().me.body.position.y, ground)
end)

test.case("a guest sees its shot before the host has it, and then just the one", function(match)
  local guest = match:join("Guest", { lag = 300, loss = 0 })
  match:start()
  walk(match, guest, 0, 7)
  walk(match, guest, 0, 6)
  match:run(2)
  guest:input({ shoot = true })
  match:run(0.08)
  guest:input({})
  test.equal({ shots(guest), shots(match.host) }, { 1, 0 })
  match:run(0.4)
  test.equal({ shots(guest), shots(match.host) }, { 1, 1 })
  match:run(2)
  test.equal({ shots(guest), shots(match.host) }, { 0, 0 })
end)

test.case("three hits are a knockout, and the robot comes back whole", function(match)
  local guest = duel(match)
  fire(guest, match.host)
  match:run_until(function() return match.host:shows("Back in a moment") end)
  guest:input({})
  test.equal(#match.host:events("hit"), 3)
  test.equal(truth(match, guest).knockouts, 1)
  match:run_until(function() return match.host:game().me.body end, 3)
  test.equal(match.host:game().me.hearts, 3)
end)

-- The host runs across the guest's line of fire, and the guest's view aims at what it shows.
local function shoot_at_runner(match)
  local guest = match:join("Guest", { lag = 200, jitter = 0, loss = 0 })
  match:start()
  walk(match, match.host, 0, -1)
  walk(match, match.host, -4, -1)
  walk(match, guest, 0, 7)
  walk(match, guest, 0, 4)
  guest:input()
  match:run(2)
  match.host:input({ move = vec(1, 0, 0) })
  match:run(0.7)
  guest:key("f", true)
  match:run(0.1)
  guest:key("f", false)
  match:run(1)
  test.equal(#match.host:events("shoot"), 1)
  return #match.host:events("hit")
end

test.case(
  "a shot aimed at a running target hits at 200 ms",
  function(match) test.equal(shoot_at_runner(match), 1) end
)

test.case("the same shot misses without seen_by", function(match)
  match:edit("scripts/shot.lua", ", seen_by = self.owner", "")
  test.equal(shoot_at_runner(match), 0)
end)

test.case("a hedge stops shots", function(match)
  local guest = duel(match)
  walk(match, match.host, -5, 1)
  walk(match, guest, -8, 8)
  walk(match, guest, -8, 1)
  fire(guest, match.host)
  match:run(3)
  assert(#guest:events("shoot") > 3)
  test.equal(match.host:game().me.hearts, 3)
end)

test.case("a heart heals, and is gone for a while", function(match)
  local guest = duel(match)
  fire(match.host, guest)
  match:run_until(function() return truth(match, guest).hearts == 2 end)
  match.host:input({})
  match:run(1)
  local hearts = truth(match, guest).hearts
  walk(match, guest, -8, 8)
  for _ = 1, 2 do
    walk(match, guest, -10, 5)
    walk(match, guest, -10, 2)
  end
  match:run(1)
  test.equal(truth(match, guest).hearts, hearts + 1)
  test.equal(#guest:events("pickup"), 1)
end)

test.case("the ferry carries a guest to the star, which gives three shots", function(match)
  local guest = duel(match)
  walk(match, guest, 0, 9.3)
  match:run_until(function() return entity(match, "ferry").position.z > 16 end)
  match:run_until(function() return entity(match, "ferry").position.z < 12.2 end)
  walk(match, guest, 0, 12)
  match:run_until(function() return entity(match, "ferry").position.z > 16 end)
  test.near(truth(match, guest).body.position.z, 16, 0.6)
  walk(match, guest, 0, 21)
  match:run(1)
  guest:input({ shoot = true })
  match:run(0.1)
  test.equal(shots(guest), 3)
end)

test.case("the fort's lift takes a robot up to the star", function(match)
  match:edit("game.toml", "garden", "fort")
  match:start()
  walk(match, match.host, 0, -5)
  match:run_until(function() return entity(match, "lift").position.y > 3 end)
  match:run_until(function() return entity(match, "lift").position.y < 0 end)
  walk(match, match.host, 0, -2.4)
  match:run_until(function() return entity(match, "lift").position.y > 3.3 end)
  walk(match, match.host, 0, 2)
  test.equal(#match.host:events("pickup"), 1)
end)

test.case("a fall is a knockout that nobody scores", function(match)
  match:start()
  match.host:input({ move = vec(0, 0, -1) })
  match:run_until(function() return not match.host:game().me.body end)
  match.host:input({})
  match:run_until(function() return match.host:game().me.body end)
  test.equal(match.host:game().me.knockouts, 0)
end)

test.case("bots find each other, and each win leads to the other level", function(match)
  for _ = 1, 3 do
    match:add_bot()
  end
  match:start()
  for _, scene in ipairs({ "scenes/fort.rgs", "scenes/garden.rgs" }) do
    local winner = match:run_until(function() return match.host:game().state.winner end, 180)
    test.equal(winner.knockouts, 5)
    match:run_until(function() return match.host:game().scene == scene end)
    test.equal(#match.host:game().players, 4)
  end
end)
