local tools = require("tools")
local block, floor, equal, near, wait =
  tools.block, tools.floor, tools.equal, tools.near, tools.wait

local DT, STANDING = 1 / 60, 0.92

local test = {}

local function character(game, feet)
  local position = (feet or vector.zero) + vec(0, STANDING, 0)
  return game:spawn({
    shape = "capsule",
    size = vec(0.8, 1.8, 0.8),
    body = "character",
    position = position,
  })
end

-- With gravity, as a game would add it.
local function walk(walker, velocity, ticks)
  local fall = 0
  wait(ticks, function()
    fall = (walker.grounded and 0 or fall) + 20 * DT
    walker:move((velocity - vec(0, fall, 0)) * DT)
  end)
end

function test.it_stands_on_a_floor_from_the_same_tick(game)
  floor(game)
  local walker = character(game, vec(0, 1, 0))
  near(walker:move(vec(0, -5, 0)), vec(0, -1, 0), 0.02)
  assert(walker.grounded)
end

function test.it_walks_at_an_even_speed_and_shows_it_as_velocity(game)
  floor(game)
  local walker = character(game)
  walk(walker, vector.zero, 5)
  for _ = 1, 120 do
    walk(walker, vec(3, 0, 4), 1)
    assert(walker.grounded)
    near(walker.velocity, vec(3, 0, 4), 0.2)
  end
  near(walker.position, vec(6, STANDING, 8), 0.03)
  wait(1)
  equal(walker.velocity, vec(0, 0, 0))
end

function test.it_leaves_the_ground_when_it_jumps(game)
  floor(game)
  local walker = character(game)
  walk(walker, vector.zero, 5)
  wait(5, function() walker:move(vec(0, 0.1, 0)) end)
  near(walker.position.y, STANDING + 0.5, 0.02)
  assert(not walker.grounded)
end

function test.it_slides_along_a_wall(game)
  floor(game)
  block(game, { size = vec(1, 4, 50), position = vec(2.5, 2, 0) })
  local walker = character(game)
  walk(walker, vec(3, 0, 3), 120)
  near(walker.position, vec(1.58, STANDING, 6), 0.1)
end

function test.it_climbs_a_step_but_not_a_ledge(game)
  floor(game)
  for at, case in ipairs({ { 0.1, 1 }, { 0.34, 1 }, { 0.34, 6 }, { 0.42, 1 }, { 0.42, 6 } }) do
    local height, speed, z = case[1], case[2], at * 5
    block(game, { size = vec(20, height, 4), position = vec(11, height / 2, z) })
    local walker = character(game, vec(0, 0, z))
    walk(walker, vec(speed, 0, 0), 150)
    assert(
      (walker.position.x > 2) == (height < 0.35),
      height .. " at " .. speed .. ": " .. tostring(walker.position)
    )
  end
end

function test.it_goes_up_and_down_stairs_at_its_own_speed(game)
  floor(game)
  for step = 1, 10 do
    block(
      game,
      { size = vec(20, step * 0.25, 4), position = vec(11 + step * 0.3, step * 0.125, 0) }
    )
  end
  local walker = character(game)
  for _, speed in ipairs({ 3, -3 }) do
    for _ = 1, 120 do
      walk(walker, vec(speed, 0, 0), 1)
      assert(walker.grounded, tostring(walker.position))
    end
    near(walker.position, speed > 0 and vec(6, 2.5 + STANDING, 0) or vec(0, STANDING, 0), 0.3)
  end
end

function test.it_falls_off_an_edge_and_slides_down_a_cliff(game)
  floor(game)
  block(game, { size = vec(2, 4, 2), position = vec(0, 2, 0) })
  block(game, { shape = "cone", size = vec(4, 6, 4), position = vec(0, 3, 9) })
  local faller, slider = character(game, vec(0, 4, 0)), character(game, vec(0.6, 6, 9))
  walk(faller, vec(2, 0, 0), 100)
  walk(slider, vector.zero, 120)
  near(faller.position.y, STANDING, 0.01)
  near(slider.position.y, STANDING, 0.01)
end

local function slope(game, degrees, z)
  local angle = math.rad(degrees)
  local middle = vec(
    1 + 10 * math.cos(angle) + math.sin(angle) / 2,
    10 * math.sin(angle) - math.cos(angle) / 2,
    z
  )
  block(game, { size = vec(20, 1, 4), position = middle, rotation = vec(0, 0, angle) })
end

function test.it_climbs_slopes_to_45_degrees_and_stays_where_it_stops(game)
  floor(game)
  for at, degrees in ipairs({ 15, 30, 45, 55 }) do
    slope(game, degrees, at * 5)
    local walker = character(game, vec(0, 0, at * 5))
    walk(walker, vec(4, 0, 0), 120)
    assert((walker.position.y > 2) == (degrees <= 45), degrees .. ": " .. tostring(walker.position))
    local stopped = walker.position
    walk(walker, vector.zero, 60)
    if degrees <= 45 then near(walker.position, stopped, 0.05) end
  end
end

function test.it_keeps_its_feet_on_the_way_down(game)
  slope(game, 30, 0)
  local walker = character(game, vec(12, 7, 0))
  walk(walker, vector.zero, 30)
  for _ = 1, 90 do
    walk(walker, vec(-5, 0, 0), 1)
    assert(walker.grounded)
  end
end

function test.it_rides_a_platform_in_every_direction(game)
  for at, velocity in ipairs({ vec(2, 0, 0), vec(0, 2, 0), vec(0, -2, 0), vec(-3, 1, 2) }) do
    for by_position = 0, 1 do
      local start = vec(at * 30, 0, by_position * 30)
      local platform = block(game, { body = "kinematic", size = vec(3, 1, 3), position = start })
      local rider = character(game, start + vec(0, 0.5, 0))
      walk(rider, vector.zero, 5)
      for _ = 1, 120 do
        if by_position == 1 then
          platform.position = platform.position + velocity * DT
        else
          platform.velocity = velocity
        end
        walk(rider, vector.zero, 1)
        assert(rider.grounded, tostring(velocity))
      end
      near(rider.position - platform.position, vec(0, 0.5 + STANDING, 0), 0.005)
    end
  end
end

function test.it_walks_on_a_platform_that_is_at_rest(game)
  block(game, { body = "kinematic", size = vec(20, 1, 20), position = vec(0, -0.5, 0) })
  local walker = character(game)
  walk(walker, vec(0, 0, 6.5), 60)
  near(walker.position, vec(0, STANDING, 6.5), 0.01)
end

function test.it_walks_and_jumps_on_a_lift_and_a_wall_sweeps_it_off(game)
  local lift = block(game, { body = "kinematic", size = vec(9, 1, 9), velocity = vec(0, 3, 2) })
  local rider = character(game, vec(0, 0.5, 0))
  walk(rider, vec(2, 0, 0), 60)
  near(rider.position - lift.position, vec(2, 0.5 + STANDING, 0), 0.02)
  wait(5, function() rider:move(vec(0, 0.2, 0)) end)
  assert(not rider.grounded)
  walk(rider, vector.zero, 40)
  near(rider.position.y - lift.position.y, 0.5 + STANDING, 0.02)
  local wall = block(game, { size = vec(9, 50, 1), position = rider.position + vec(0, 0, 1.5) })
  walk(rider, vector.zero, 60)
  near(wall.position.z - rider.position.z, 0.92, 0.02)
end

function test.a_moving_wall_shoves_it(game)
  floor(game)
  local wall = block(
    game,
    { body = "kinematic", size = vec(1, 4, 4), position = vec(-2, 2, 0), velocity = vec(3, 0, 0) }
  )
  local walker = character(game)
  walk(walker, vector.zero, 120)
  near(walker.position - wall.position, vec(0.9, STANDING - 2, 0), 0.1)
end

function test.it_rides_a_turntable(game)
  block(
    game,
    { body = "kinematic", size = vec(9, 1, 9), angular_velocity = vec(0, math.pi / 2, 0) }
  )
  local rider = character(game, vec(0, 0.5, 3))
  walk(rider, vector.zero, 61)
  near(rider.position, vec(3, 0.5 + STANDING, 0), 0.2)
end

function test.it_pushes_a_crate_and_is_stopped_by_another_character(game)
  floor(game)
  local crate = block(game, { body = "dynamic", position = vec(2, 0.5, 0) })
  local pusher, blocked = character(game), character(game, vec(0, 0, 9))
  character(game, vec(2, 0, 9))
  walk(pusher, vec(3, 0, 0), 120)
  assert(crate.position.x > 4 and pusher.position.x > 3, tostring(crate.position))
  walk(blocked, vec(3, 0, 0), 60)
  near(blocked.position.x, 1.18, 0.05)
end

function test.it_passes_sensors_other_layers_and_its_own_children(game)
  floor(game)
  block(game, { position = vec(2, 1, 0), sensor = true })
  block(game, { position = vec(4, 1, 0), hits = { 2 } })
  local walker = character(game)
  block(game, { body = "kinematic", parent = walker, position = vec(0.95, 1, 0) })
  walk(walker, vec(3, 0, 0), 120)
  near(walker.position.x, 6, 0.05)
end

function test.it_moves_from_where_it_was_teleported(game)
  floor(game)
  local walker = character(game)
  walk(walker, vec(3, 0, 0), 10)
  walker:teleport(vec(20, STANDING, 0))
  walk(walker, vec(3, 0, 0), 20)
  near(walker.position.x, 21, 0.02)
end

return test
