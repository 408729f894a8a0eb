local kumpu = require("kumpu")
local tools = require("tools")
local ball, block = tools.ball, tools.block
local equal, names, near, wait = tools.equal, tools.names, tools.near, tools.wait

local test = { state = { log = kumpu.list("") } }

local function log(game)
  local text = table.concat(game.state.log, ", ")
  game.state.log = {}
  return text
end

function test.each_entity_has_props_and_state_of_its_own(game)
  local plain = game:spawn({ behaviour = "spy" })
  local quick =
    game:spawn({ behaviour = "scripts/spy.lua", props = { speed = 5 }, state = { ticks = 100 } })
  wait(3)
  equal(plain.state.ticks, 3)
  equal(quick.state.ticks, 115)
  plain.state.ticks = -10
  wait(1)
  equal(plain.state.ticks, -9)
end

function test.spawn_and_destroy_run_at_once_and_for_children_too(game)
  local parent = game:spawn({ name = "a", behaviour = "spy" })
  game:spawn({ name = "b", behaviour = "spy", parent = parent })
  equal(log(game), "a spawned, b spawned")
  parent:destroy()
  parent:destroy()
  equal(log(game), "a destroyed, b destroyed")
end

function test.an_entity_destroyed_in_the_round_gets_no_tick(game)
  local killer = game:spawn({ behaviour = "spy" })
  local victim = game:spawn({ behaviour = "spy" })
  game:spawn({ behaviour = "spy", props = { fragile = true, target = victim } })
  killer:destroy()
  wait(1)
  equal(victim.state.ticks, 1)
  assert(not victim.alive)
  wait(1)
  equal(victim.state, nil)
end

function test.references_in_props_and_state_go_with_their_entity(game)
  local gone, kept = game:spawn({}), game:spawn({ name = "kept" })
  local holder =
    game:spawn({ behaviour = "spy", props = { target = gone }, state = { seen = { gone, kept } } })
  equal(holder.props.target, gone)
  gone:destroy()
  wait(1)
  equal(holder.props.target, nil)
  equal(names(holder.state.seen), "kept")
end

function test.a_contact_is_told_once_to_each_side_with_its_own_normal(game)
  local floor = tools.floor(game, { name = "floor", behaviour = "spy" })
  local body = ball(game, { name = "ball", behaviour = "spy", position = vec(3, 1, 0) })
  log(game)
  wait(200)
  table.sort(game.state.log)
  equal(log(game), "ball hit floor, floor hit ball")
  near(body.state.normal, vec(0, 1, 0))
  near(floor.state.normal, vec(0, -1, 0))
  near(body.state.at, vec(3, 0, 0), 0.1)
end

function test.a_shot_that_destroys_itself_is_still_felt(game)
  tools.balloon(
    game,
    { name = "shot", behaviour = "spy", props = { fragile = true }, velocity = vec(9, 0, 0) }
  )
  block(game, { name = "hero", behaviour = "spy", body = "character", position = vec(3, 0, 0) })
  log(game)
  wait(30)
  table.sort(game.state.log)
  equal(log(game), "hero hit shot, shot destroyed, shot hit hero")
end

function test.a_sensor_tells_of_every_kind_of_body_that_passes(game)
  block(game, { name = "gate", behaviour = "spy", sensor = true, position = vec(3, 0, 0) })
  for _, kind in ipairs({ "dynamic", "kinematic", "character" }) do
    log(game)
    local body = tools.balloon(game, { name = kind, body = kind, velocity = vec(6, 0, 0) })
    wait(60, kind == "character" and function() body:move(vec(0.1, 0, 0)) end or nil)
    equal(log(game), ("gate met %s, gate left %s"):format(kind, kind))
    body:destroy()
  end
end

function test.a_body_with_a_behaviour_notices_a_plain_sensor(game)
  block(game, { name = "gate", sensor = true })
  tools.balloon(game, { name = "ball", behaviour = "spy" })
  wait(300)
  equal(log(game), "ball spawned, ball met gate")
end

function test.a_fast_body_sets_off_a_thin_sensor(game)
  block(game, {
    name = "line",
    behaviour = "spy",
    sensor = true,
    size = vec(0.1, 9, 9),
    position = vec(10.3, 0, 0),
  })
  tools.balloon(
    game,
    { name = "shot", size = vec(0.2, 0.2, 0.2), velocity = vec(100, 0, 0), fast = true }
  )
  wait(20)
  equal(log(game), "line spawned, line met shot, line left shot")
end

return test
