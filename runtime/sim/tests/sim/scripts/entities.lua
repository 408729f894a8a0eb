local tools = require("tools")
local equal, names, near, wait = tools.equal, tools.names, tools.near, tools.wait

local test = {}

function test.what_spawn_sets_can_be_read_and_written(game)
  local first, second = game.players[1], game.players[2]
  local entity =
    game:spawn({ name = "a", tag = "b", owner = first, color = "tomato", label = "王" })
  equal(entity.name .. entity.tag .. entity.color .. entity.label, "ab#ff6347王")
  equal(entity.owner, first)
  assert(entity.alive and entity.visible and entity.mass == 0 and entity.state == nil)
  entity.owner, entity.color, entity.label, entity.visible = second, vec(0, 1, 0), nil, false
  entity.scale, entity.animation = vec(2, 2, 2), "run"
  wait(1)
  equal(entity.owner, second)
  equal(entity.color .. entity.animation, "#00ff00run")
  equal(entity.scale, vec(2, 2, 2))
  assert(entity.label == nil and not entity.visible and typeof(entity) == "entity")
end

function test.rotation_is_pitch_yaw_and_roll_and_forward_is_plus_z(game)
  local entity = game:spawn({ rotation = vec(0, math.pi / 2, 0) })
  near(entity.forward, vec(1, 0, 0))
  entity.rotation = vec(0.3, -2, 1)
  near(entity.rotation, vec(0.3, -2, 1))
  entity.forward = vec(0, 3, -4)
  near(entity.forward, vec(0, 0.6, -0.8))
  entity.forward = vec(0, 0, 0)
  near(entity.forward, vec(0, 0.6, -0.8))
end

function test.entities_are_found_oldest_first_in_the_tick_that_changes_them(game)
  local a, b = game:spawn({ name = "a", tag = "x" }), game:spawn({ name = "b" })
  equal(names(game:tagged("x")), "a")
  local twin = game:spawn({ name = "a", tag = "x" })
  b.tag = "x"
  equal(names(game:tagged("x")), "a b a")
  equal(game:find("a"), a)
  a:destroy()
  equal(game:find("a"), twin)
  equal(names(game:tagged("x")), "b a")
  equal(game:find("nobody"), nil)
end

function test.a_destroyed_entity_leaves_the_list_when_the_tick_ends(game)
  for _, name in ipairs({ "a", "b", "c" }) do
    game:spawn({ name = name })
  end
  local last = game.entities[3]
  for _, entity in ipairs(game.entities) do
    if entity.name ~= "b" then entity:destroy() end
  end
  last:destroy()
  equal(names(game.entities) .. tostring(last.alive), "a b cfalse")
  wait(1)
  assert(game:spawn({ name = "d" }).id > last.id)
  equal(names(game.entities), "b d")
  assert(last.alive == false and last.position == nil)
end

function test.children_move_with_their_parent_and_go_with_it(game)
  local parent = game:spawn({ position = vec(1, 0, 0) })
  local child = game:spawn({ name = "child", parent = parent, position = vec(1, 0, 2) })
  local grandchild = game:spawn({ parent = child, position = vec(1, 1, 2) })
  parent:teleport(vec(10, 0, 0), vec(0, math.pi / 2, 0))
  near(grandchild.position, vec(12, 1, 0))
  child.position = vec(10, 5, 0)
  parent.position = vec(0, 0, 0)
  near(grandchild.position, vec(0, 6, 0))
  equal(names(parent.children), "child")
  grandchild.parent = nil
  parent:destroy()
  assert(not child.alive and grandchild.alive)
end

function test.a_child_follows_a_body_unless_it_is_free_itself(game)
  local parent = tools.balloon(game, { velocity = vec(6, 0, 0) })
  local hat = game:spawn({ parent = parent, position = vec(0, 1, 0) })
  local free = tools.balloon(game, { parent = parent, position = vec(0, 5, 0) })
  wait(60)
  near(hat.position, vec(6, 1, 0), 0.01)
  near(free.position, vec(0, 5, 0))
end

function test.a_child_does_not_push_the_body_that_carries_it(game)
  local parent = tools.balloon(game, { velocity = vec(6, 0, 0) })
  tools.block(game, { body = "kinematic", parent = parent, position = vec(0, 0.7, 0) })
  wait(60)
  near(parent.position, vec(6, 0, 0), 0.01)
end

function test.names_and_tags_are_found_as_they_change(game)
  local a, b = game:spawn({ name = "a" }), game:spawn({ name = "b", tag = "red" })
  tools.equal(tools.names(game:tagged("red")), "b")
  a.tag, b.name = "red", "c"
  tools.equal(game:tagged("red")[1], a)
  tools.equal(game:find("b"), nil)
  tools.equal(game:find("c"), b)
  b.tag = "blue"
  a:destroy()
  tools.wait(1)
  tools.equal(#game:tagged("red"), 0)
  tools.equal(tools.names(game:tagged("blue")), "c")
end

function test.a_look_can_be_written_again_and_under_a_key_that_is_worked_out(game)
  local entity = game:spawn({})
  local looks = { color = "#ff0000", visible = false, scale = vec(1, 2, 3), label = "hi" }
  looks.animation, looks.position, looks.velocity = "run", vec(1, 0, 0), vec(0, 1, 0)
  for key, value in pairs(looks) do
    entity[key] = value
    entity[key] = value
    tools.equal(entity[key], value)
  end
  entity.label, entity.color = nil, nil
  tools.equal(entity.label or entity.color, nil)
end

return test
