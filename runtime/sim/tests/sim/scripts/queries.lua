local tools = require("tools")
local balloon, block = tools.balloon, tools.block
local equal, names, near, wait = tools.equal, tools.names, tools.near, tools.wait

local EAST = vec(1, 0, 0)

local test = {}

local function first_east(game, filter)
  local hit = game:raycast(vector.zero, EAST, math.huge, filter)
  return hit and hit.entity.name
end

function test.a_ray_gives_the_first_body_within_reach(game)
  equal(first_east(game), nil)
  game:spawn({ name = "bodiless" })
  equal(first_east(game), nil)
  block(game, { position = vec(9, 0, 0) })
  local nearer = balloon(game, { position = vec(5, 0, 0) })
  local hit = game:raycast(vector.zero, EAST * 7, 20)
  equal(hit.entity, nearer)
  near(hit.position, vec(4.5, 0, 0))
  near(hit.normal, -EAST)
  near(hit.distance, 4.5)
  equal(game:raycast(vector.zero, EAST, 4), nil)
  equal(game:raycast(vector.zero, vector.zero, 20), nil)
end

function test.a_few_bodies_are_found_among_entities_that_have_none(game)
  for count = 1, 4 do
    game:spawn({})
    block(game, { name = tostring(count), position = vec(20 - count * 2, 0, 0) })
    game:spawn({}):destroy()
    wait(1)
    equal(first_east(game), tostring(count))
  end
end

function test.a_filter_picks_layers_and_sensors_and_leaves_one_out(game)
  block(game, { name = "sensor", position = vec(2, 0, 0), sensor = true })
  local plain = block(game, { name = "plain", position = vec(4, 0, 0) })
  block(game, { name = "third", position = vec(6, 0, 0), layers = { 3 } })
  equal(first_east(game), "plain")
  equal(first_east(game, { sensors = true }), "sensor")
  equal(first_east(game, { ignore = plain }), "third")
  equal(first_east(game, { hits = { 2, 3 } }), "third")
  equal(first_east(game, { hits = {} }), nil)
end

function test.a_query_sees_each_change_at_once(game)
  local a = block(game, { name = "a", position = vec(4, 9, 0) })
  balloon(game, { name = "b", position = vec(8, 5, 0), velocity = vec(0, -5, 0) })
  equal(first_east(game), nil)
  wait(60)
  equal(first_east(game), "b")
  a.position = vec(4, 0, 0)
  equal(first_east(game), "a")
  a:destroy()
  equal(first_east(game), "b")
  wait(1)
  equal(first_east(game), "b")
end

function test.rays_keep_up_with_a_crowd_that_comes_goes_and_moves(game)
  for _ = 1, 100 do
    for _ = 1, 3 do
      balloon(
        game,
        { position = vec(math.random(50), 0, math.random(50)), hits = {}, velocity = EAST }
      )
      game:spawn({})
    end
    if math.random(4) == 1 then game.entities[math.random(#game.entities)]:destroy() end
    for _ = 1, 5 do
      local entity = game.entities[math.random(#game.entities)]
      if entity.alive and entity.mass > 0 then
        entity.position = entity.position + vec(0, 0, 3)
        near(game:raycast(entity.position + vec(0, 9, 0), vec(0, -1, 0), 20).distance, 8.5, 0.01)
      end
    end
    wait(1)
  end
end

function test.a_shape_meets_what_a_ray_would_miss(game)
  local wall = block(game, { position = vec(5, 0, 1), rotation = vec(0, math.pi / 2, 0) })
  equal(first_east(game), nil)
  local hit =
    game:shapecast({ shape = "box", size = vec(2, 2, 2), position = vector.zero }, EAST * 3, 20)
  equal(hit.entity, wall)
  near(hit.distance, 3.5, 0.01)
  near(hit.normal, -EAST, 0.01)
  near(hit.position.x, 4.5, 0.01)
end

function test.an_overlap_lists_what_a_shape_touches_oldest_first(game)
  for at, name in ipairs({ "a", "b", "c" }) do
    block(game, { name = name, position = vec(0, 0, 8 - at * 2) })
  end
  local probe = { shape = "box", size = vec(9, 1, 1), position = vector.zero }
  equal(names(game:overlap(probe)), "")
  probe.rotation = vec(0, math.pi / 2, 0)
  equal(names(game:overlap(probe)), "b c")
end

function test.a_route_follows_the_static_bodies_as_they_change(game)
  tools.floor(game, { size = vec(20, 1, 6) })
  block(game, { body = "dynamic", position = vec(3, 0.5, 0) })
  local from, to = vec(-8, 1, 0), vec(8, 1, 0)
  equal(#game:route(from, to), 1)
  local gate = block(game, { size = vec(1, 4, 7) })
  equal(game:route(from, to), nil)
  gate.position = vec(0, 0, 2)
  assert(#game:route(from, to) > 1)
  gate.position = vec(0, 3.2, 0)
  equal(game:route(from, to), nil)
  near(game:route(from, to, { radius = 0.2, height = 1 })[1], vec(8, 0, 0))
  gate:destroy()
  equal(#game:route(from, to), 1)
end

return test
