local kumpu = require("kumpu")
local tools = require("tools")
local equal, wait = tools.equal, tools.wait

local test = { state = { log = "", timer = 0, owner = kumpu.player() } }

test.note = function(game, text) game.state.log = game.state.log .. text end
test.again = function(game)
  game.state.log = game.state.log .. "."
  game:after(0, "again")
end
test.stop = function(game) game:cancel(game.state.timer) end
test.unpack = function(game, gone, nothing, data)
  game.state.log, game.state.owner = tostring(gone) .. tostring(nothing) .. data.list[2], data.who
end

function test.a_timer_runs_once_in_the_tick_that_it_is_due(game)
  for ticks = 1, 40 do
    game.state.log = ""
    game:after(ticks / 60, "note", "x")
    wait(ticks - 1)
    equal(game.state.log, "")
    wait(1)
    equal(game.state.log, "x")
  end
end

function test.timers_run_by_time_and_then_as_they_were_set(game)
  game:after(0.012, "note", "d")
  game:after(0.01, "note", "b")
  game:after(0.01, "note", "c")
  game:after(-5, "note", "a")
  wait(1)
  equal(game.state.log, "abcd")
end

function test.a_timer_that_sets_itself_runs_once_a_tick(game)
  game:after(0, "again")
  wait(3)
  equal(game.state.log, "...")
end

function test.a_timer_can_be_cancelled_even_by_one_in_its_own_tick(game)
  game:after(0, "stop")
  game.state.timer = game:after(0, "note", "x")
  wait(2)
  game:cancel(game.state.timer)
  equal(game.state.log, "")
end

function test.arguments_are_copied_and_what_is_gone_is_nil(game)
  local entity, data = game:spawn({}), { list = { "a", "b" }, who = game.players[2] }
  game:after(0.1, "unpack", entity, nil, data)
  data.list[2] = "changed"
  entity:destroy()
  wait(10)
  equal(game.state.log, "nilnilb")
  equal(game.state.owner, game.players[2])
end

return test
