use kumpu_frame::{Camera, Vec3};

use crate::game::*;

const NEAR: &str =
    "local function near(a, b) assert(vector.magnitude(a - b) < 0.05, tostring(a)) end";

fn camera(game: &Game) -> Camera {
    game.frame.world.as_ref().unwrap().camera
}

#[test]
fn a_game_with_no_view_is_seen_from_behind_what_the_player_owns() {
    let mut game = Game::of(&version(&[]));
    let camera = camera(&game);
    let to_ball = (Vec3::new(8.0, 0.5, 0.0) - camera.position).normalize();
    assert_near(camera.rotation * Vec3::Z, to_ball.into());
    assert_eq!(game.instances().len(), 1);
    assert!(game.prints().is_empty());
}

#[test]
fn a_player_who_owns_nothing_sees_every_entity() {
    let rules = "return { start = function(game)
      for x = -40, 40, 80 do for z = -40, 40, 80 do
        game:spawn({ shape = 'box', body = 'static', position = vec(100 + x, 0, z) })
      end end
    end }";
    let body = "function view.update(game)
      for _, entity in ipairs(game.entities) do
        local at = game.camera:to_screen(entity.position)
        print(at.x > 0 and at.x < game.screen.width and at.y > 0 and at.y < game.screen.height)
      end
    end";
    let mut game = Game::with_rules(rules, body);
    game.screen = TALL;
    game.step([]);
    assert_eq!(game.prints(), ["true"; 8]);
}

#[test]
fn looking_down_shows_as_much_across_the_shorter_side_of_any_screen() {
    let mut game = Game::new(&format!(
        "{NEAR} function view.update(game)
          local camera, centre = game.camera, vec(game.screen.width, game.screen.height, 0) / 2
          camera:look_down_at(vec(5, 0, 5), 24)
          local half = 24 * math.tan(camera.fov / 2)
          near(camera:to_screen(vec(5, 0, 5)), centre)
          near(camera:to_screen(vec(5, 0, 5 + half)), centre - vec(0, 300, 0))
          near(camera:to_screen(vec(5 + half, 0, 5)), centre - vec(300, 0, 0))
          print(camera:to_screen(vec(5, 30, 5)))
        end"
    ));
    let wide = camera(&game).fov;
    game.screen = TALL;
    game.step([]);
    assert_eq!(game.prints(), ["nil", "nil"]);
    let across = (camera(&game).fov / 2.0).tan() * TALL.x / TALL.y;
    assert!((across - (wide / 2.0).tan()).abs() < 1e-4);
}

#[test]
fn a_point_goes_to_the_screen_and_back_to_the_ground() {
    let mut game = Game::new(&format!(
        "{NEAR} function view.update(game)
          local camera, point = game.camera, vec(3, 2, -1)
          camera:look_at(vec(0, 4, 0), vec(-7, 6, -9))
          near(camera:to_ground(camera:to_screen(point), 2), point)
          near(camera:ray(camera:to_screen(point)), vector.normalize(point - camera.position))
          print(camera:to_ground(vec(500, 0, 0)))
        end"
    ));
    assert_eq!(game.prints(), ["nil"]);
}

#[test]
fn picking_finds_the_entity_under_a_point_of_the_screen() {
    let mut game = Game::new(
        "function view.update(game)
          local at = game.camera:to_screen(game.me.ball.position)
          print(game:pick(at).entity == game.me.ball, game:pick(at + vec(200, 0, 0)))
        end",
    );
    assert_eq!(game.prints(), ["true\tnil"]);
}

#[test]
fn a_following_camera_stays_on_this_side_of_a_wall() {
    let rules = "return { start = function(game)
      game:spawn({ shape = 'box', body = 'static', size = vec(9, 9, 1), position = vec(0, 0, -4.5) })
      game:spawn({ shape = 'sphere', position = vec(0, 0, -2) })
    end }";
    let follow = |yaw| {
        let body = format!(
            "function view.update(game)
              game.camera.yaw, game.camera.pitch = {yaw}, 0
              game.camera:follow(vec(0, 0, 0), 8)
            end"
        );
        camera(&Game::with_rules(rules, &body)).position
    };
    assert_near(follow("0"), [0.0, 0.0, -3.7]);
    assert_near(follow("math.pi"), [0.0, 0.0, 8.0]);
}

#[test]
fn a_first_person_camera_starts_level_and_cannot_turn_over() {
    let mut game = Game::new(
        "function view.update(game)
          game.camera:turn(vec(0, game.controls.wheel, 0))
          game.camera:first_person(vec(1, 2, 3))
        end",
    );
    assert_near(camera(&game).position, [1.0, 2.0, 3.0]);
    assert_near(camera(&game).rotation * Vec3::Z, [0.0, 0.0, 1.0]);
    game.step([kumpu_frame::Event::Wheel(9.0)]);
    let forward = camera(&game).rotation * Vec3::Z;
    assert!(forward.y > 0.99 && forward.z > 0.0, "{forward}");
}

#[test]
fn a_shake_dies_away() {
    let mut game = Game::new(
        "function view.update(game) game.camera:first_person(vec(0, 0, 0)) end
         function view.on.blast(game) game.camera:shake(1) end",
    );
    game.running.tick(&["blast"]);
    game.step([]);
    assert!(camera(&game).position.length() > 0.5);
    (0..50).for_each(|_| _ = game.step([]));
    assert_eq!(camera(&game).position, Vec3::ZERO);
}
