-- `kumpu test` runs each case in a match of its own, on a simulated network.
local test = require("kumpu.test")

test.case("a guest who rolls into the coin scores on every screen", function(match)
  local guest = match:join("Guest", { bot = true })
  match:start()
  match:run_until(function() return match.host:shows("Guest: 1") and guest:shows("Guest: 1") end)
  test.equal(match.host:game().me.score, 0)
end)

test.case("the Jump button lifts the ball", function(match)
  match:start()
  match:run(2)
  match.host:press("Jump")
  match:run_until(function() return match.host:game().me.ball.position.y > 1 end, 1)
end)
