local test = require("kumpu.test")

local function play(match)
  local guest = match:join("Guest", { lag = 150, loss = 10 })
  match:start()
  match:run_until(function() return guest:shows("Go!") end)
  return guest
end

-- The host's ball starts below the zone, so a swipe up the screen wins.
local function finish(match)
  local guest = play(match)
  match.host:swipe(0, -200)
  match:run_until(function() return guest:can_press("Play again") end, 30)
  match:run(0.5)
  return guest
end

test.case("a match opens with instructions and a countdown", function(match)
  match:start()
  assert(match.host:shows("Swipe to roll"))
  for _, words in ipairs({ "3", "2", "1", "Go!" }) do
    match:run_until(function() return match.host:shows(words) end)
  end
  assert(not match.host:shows("Swipe to roll"))
end)

test.case("a swipe and a key each roll the ball that way on the screen", function(match)
  local guest = play(match)
  guest:swipe(100, 0)
  match.host:key("a", true)
  match:run(1)
  local players = match.host:game().players
  assert(players[1].ball.position.x > 2)
  assert(players[2].ball.position.x < -2)
end)

test.case("the Blast button shows the wait, works, and waits again", function(match)
  local guest = play(match)
  match:run(1.5)
  assert(guest:shows("4") and not guest:can_press("Blast"))
  match:run_until(function() return guest:can_press("Blast") end)
  guest:press("Blast")
  match:run(1.5)
  test.equal(#match.host:events("blast"), 1)
  assert(not guest:can_press("Blast"))
end)

test.case("the results name the winner, and a guest can ask to play again", function(match)
  local guest = finish(match)
  assert(match.host:shows("You win!") and guest:shows("wins!"))
  guest:press("Play again")
  match:run_until(function() return guest:shows("Swipe to roll") end)
  test.equal(match.host:game().me.score, 0)
  test.near(match.host:game().me.ball.position.z, -9)
end)

test.case("the results show a table of wins that outlasts the match", function(match)
  local guest, name = finish(match), match.host:game().me.name
  assert(guest:shows("1 " .. name))
  guest:press("Play again")
  match:run_until(function() return guest:shows("Go!") end)
  match.host:swipe(0, -200)
  match:run_until(function() return guest:shows("2 " .. name) end, 30)
end)

test.case("a guest who presses Exit leaves, and the host can play again", function(match)
  finish(match):press("Exit")
  match:run_until(function() return #match.host:game().players == 1 end)
  match.host:press("Play again")
  match:run_until(function() return match.host:shows("Swipe to roll") end)
end)
