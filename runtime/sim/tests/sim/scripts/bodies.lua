local tools = require("tools")
local ball, balloon, block, floor = tools.ball, tools.balloon, tools.block, tools.floor
local equal, near, wait = tools.equal, tools.near, tools.wait

local test = {}

function test.an_empty_world_has_gravity(game)
  local falls, light = ball(game), ball(game, { position = vec(5, 0, 0), gravity = 0.5 })
  local ghost = ball(game, { body = "none" })
  wait(60)
  near(falls.velocity, vec(0, -9.81, 0), 0.01)
  near(light.velocity.y, -4.905, 0.01)
  equal(ghost.position, vec(0, 0, 0))
end

function test.size_is_the_full_extent_of_every_shape(game)
  floor(game)
  local bodies = {}
  for at, shape in ipairs({ "sphere", "box", "capsule", "cylinder", "cone" }) do
    local size = shape == "sphere" and vec(2, 2, 2) or vec(1, 2, 1)
    bodies[at] =
      game:spawn({ shape = shape, size = size, position = vec(at * 4, 2, 0), lock_rotation = true })
  end
  wait(120)
  for _, body in ipairs(bodies) do
    near(body.position.y, 1, 0.01)
  end
end

function test.a_push_changes_velocity_at_once_by_impulse_over_mass(game)
  local body = balloon(game, { mass = 4 })
  near(body.mass, 4)
  body:push(vec(8, 0, 0))
  near(body.velocity, vec(2, 0, 0))
  body:push(vec(0, 0, 4), vec(-0.5, 0, 0))
  near(body.angular_velocity, vec(0, 5, 0))
  body:twist(vec(0, -2, 0))
  wait(60)
  near(body.angular_velocity, vec(0, 0, 0))
  near(body.position, vec(2, 0, 1))
end

function test.locked_axes_hold_against_pushes_writes_and_blows(game)
  local body = ball(game, { lock_position = "y", lock_rotation = true, velocity = vec(1, 1, 0) })
  balloon(game, { position = vec(1, 3, 0), velocity = vec(0, -5, 0) })
  body:push(vec(0, 9, 0), vec(1, 0, 0))
  body.velocity = vec(1, 5, 0)
  wait(90)
  equal(body.position.y, 0)
  near(body.rotation, vec(0, 0, 0))
end

function test.damping_friction_and_restitution_act(game)
  floor(game, { friction = 0, restitution = 1 })
  local damped = balloon(game, { position = vec(0, 9, 0), velocity = vec(10, 0, 0), damping = 1 })
  local bouncy = ball(game, { position = vec(-5, 2, 0), restitution = 1 })
  local icy = block(
    game,
    { body = "dynamic", position = vec(0, 0.5, 5), velocity = vec(3, 0, 0), friction = 0 }
  )
  local rough = block(
    game,
    { body = "dynamic", position = vec(0, 0.5, 9), velocity = vec(3, 0, 0), friction = 1 }
  )
  wait(60)
  near(damped.velocity.x, 10 / math.exp(1), 0.1)
  near(bouncy.position.y, 2, 0.25)
  near(icy.velocity.x, 3, 0.05)
  near(rough.velocity.x, 0, 0.05)
end

function test.a_sleeping_body_wakes_for_a_push_a_teleport_and_a_lost_floor(game)
  local ground, body = floor(game), ball(game, { position = vec(0, 0.5, 0), lock_rotation = true })
  local function after_sleep(disturb)
    wait(300)
    equal(body.velocity, vec(0, 0, 0))
    disturb()
    wait(10)
    assert(math.abs(body.velocity.y) > 1)
  end
  after_sleep(function() body:push(vec(0, 5, 0)) end)
  after_sleep(function() body:teleport(vec(0, 3, 0)) end)
  after_sleep(function() ground.position = vec(0, -3, 0) end)
  after_sleep(function() ground:destroy() end)
end

function test.a_teleport_keeps_the_velocity(game)
  local body = balloon(game, { velocity = vec(6, 0, 0) })
  wait(5)
  body:teleport(vec(0, 9, 0))
  wait(10)
  near(body.position, vec(1, 9, 0))
end

function test.a_kinematic_body_goes_by_its_velocity_and_shoves_the_rest(game)
  local ram = block(game, { body = "kinematic", velocity = vec(3, 0, 0) })
  local wheel =
    block(game, { body = "kinematic", position = vec(0, 9, 0), angular_velocity = vec(0, 1, 0) })
  local body = balloon(game, { position = vec(1.5, 0, 0) })
  wait(60)
  near(ram.position, vec(3, 0, 0))
  near(wheel.rotation, vec(0, 1, 0))
  assert(body.position.x > 3.9)
end

function test.bodies_meet_only_if_each_hits_a_layer_of_the_other(game)
  floor(game, { layers = { 2 }, hits = { 1, 32 } })
  local function drop(x, options)
    options.position = vec(x, 1, 0)
    return ball(game, options)
  end
  local plain, high, deaf = drop(0, {}), drop(2, { layers = { 32 } }), drop(4, { hits = { 1 } })
  local unheard, sensor = drop(6, { layers = { 3 } }), drop(8, { sensor = true })
  wait(60)
  assert(plain.position.y > 0 and high.position.y > 0)
  assert(deaf.position.y < 0 and unheard.position.y < 0 and sensor.position.y < 0)
end

function test.no_body_passes_through_a_static_wall(game)
  block(game, { size = vec(0.05, 9, 9), position = vec(10.3, 0, 0) })
  local shot = balloon(game, { size = vec(0.1, 0.1, 0.1), velocity = vec(300, 0, 0) })
  wait(10)
  assert(shot.position.x < 10.3)
end

function test.a_fast_body_does_not_pass_through_a_moving_one(game)
  for at, kind in ipairs({ "dynamic", "kinematic", "character" }) do
    local y = at * 20
    block(
      game,
      { body = kind, size = vec(0.05, 9, 9), position = vec(10.3, y, 0), mass = 1000, gravity = 0 }
    )
    local shot = balloon(
      game,
      { size = vec(0.1, 0.1, 0.1), position = vec(0, y, 0), velocity = vec(300, 0, 0), fast = true }
    )
    wait(10)
    assert(shot.position.x < 10.5, kind)
  end
end

function test.the_wildest_allowed_numbers_leave_the_world_finite(game)
  floor(game)
  for at = 1, 12 do
    local body =
      block(game, { body = "dynamic", mass = at % 2 == 0 and 1e-6 or 1e6, restitution = 1e6 })
    body:push(vec(1e6, -1e6, 1e6), vec(1e6, 0, at))
  end
  wait(120)
  for _, entity in ipairs(game.entities) do
    assert(math.abs(entity.position.x + entity.velocity.y + entity.rotation.z) < math.huge)
  end
end

return test
