local test = require("kumpu.test")

local function winner(match) return match.host:game().state.winner end

test.case("the bot beats a player who does nothing", function(match)
  match:add_bot()
  match:start()
  assert(match:run_until(function() return winner(match) end, 60).is_bot)
end)

test.case("the bot uses Blast, and loses to a slow player who never does", function(match)
  match:add_bot()
  match:start()
  for _ = 1, 120 do
    if winner(match) then break end
    local ball = match.host:game().me.ball
    match.host:input({ poke = (vec(0, 0.8, 0) - ball.position - ball.velocity) / 9 })
    match:run(1.5)
  end
  assert(winner(match).is_host)
  assert(#match.host:events("blast") > 0)
end)

test.case("a full field of bots finishes a match", function(match)
  for _ = 1, 7 do
    match:add_bot()
  end
  match:start()
  match:run_until(function() return winner(match) end, 240)
end)
