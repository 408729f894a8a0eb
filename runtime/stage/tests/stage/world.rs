use kumpu_frame::{Color, Model, Shape, Vec3};

use crate::game::*;

const MOVING: &str = "return {
  player = { ball = require('kumpu').entity() },
  join = function(game, player)
    player.ball = game:spawn({ shape = 'sphere', body = 'kinematic', color = '#f00', label = player.name })
  end,
  rpc = {
    move = { args = {}, run = function(game, player) player.ball:teleport(vec(0, 0, math.pi / 4)) end },
    hat = { args = {}, run = function(game, player)
      game:spawn({ shape = 'box', parent = player.ball, position = vec(0, 0, 1) })
    end },
  },
}";

#[test]
fn a_visual_lies_over_the_entity_until_it_is_set_to_nil() {
    let mut game = Game::with_rules(
        MOVING,
        "function view.input(game, controls)
          local visual = game:visual(game.me.ball)
          if controls:pressed('1') then
            visual.color, visual.offset, visual.scale = '#00f', vec(0, 2, 0), 3
            visual.model, visual.animation, visual.animation_loop = 'assets/hero.glb', 'jump', false
          end
          if controls:pressed('2') then visual.color, visual.model = nil, nil end
          if controls:pressed('3') then visual.visible = false end
          print(visual.color, game.me.ball.position)
        end",
    );
    game.step(tap_key("1"));
    game.step([]);
    let ball = &game.instances()[0];
    assert_eq!((ball.color, ball.position), (Some(Color([0, 0, 255, 255])), Vec3::Y * 2.0));
    assert_eq!(
        (&ball.model, ball.scale),
        (&Model::File("assets/hero.glb".into()), Vec3::splat(3.0))
    );
    assert!(ball.animation.as_ref().is_some_and(|clip| &*clip.name == "jump" && !clip.looped));
    assert_eq!(game.prints()[1], "#0000ff\t0, 0, 0");

    game.step(tap_key("2"));
    assert_eq!(game.instances()[0].color, Some(Color([255, 0, 0, 255])));
    assert_eq!(game.instances()[0].model, Model::Shape { shape: Shape::Sphere, size: Vec3::ONE });
    game.step(tap_key("3"));
    assert!(game.instances().is_empty() && game.texts().is_empty());
}

#[test]
fn a_ball_rolls_by_the_distance_that_it_moves() {
    let body = "function view.update(game) game:visual(game.me.ball):roll(0.5) end";
    let mut game = Game::with_rules(MOVING, body);
    game.running.tick(&["move"]);
    game.step([]);
    game.step([]);
    assert_near(game.instances()[0].rotation * Vec3::Y, [0.0, 0.0, 1.0]);
}

#[test]
fn children_move_and_hide_with_a_visual() {
    let mut game = Game::with_rules(
        MOVING,
        "function view.update(game)
          local visual = game:visual(game.me.ball)
          visual.offset, visual.rotation = vec(0, 5, 0), vec(0, math.pi / 2, 0)
          visual.visible = not game.controls:held('h')
        end",
    );
    game.running.tick(&["hat"]);
    game.step([]);
    assert_near(game.instances()[1].position, [1.0, 5.0, 0.0]);
    game.step([key("h", true)]);
    assert!(game.instances().is_empty());
}

#[test]
fn a_label_floats_above_its_entity_from_any_side() {
    for camera in ["look_down_at(vec(0, 0, 0), 9)", "look_at(vec(0, 0, 0), vec(9, 0, 0))"] {
        let body = format!("function view.update(game) game.camera:{camera} end");
        let game = Game::with_rules(MOVING, &body);
        assert_eq!(game.texts(), ["Aino"]);
        let offset = game.frame.layers[0].root.children[0].layout.offset;
        assert!(offset.x.abs() < 0.1 && offset.y < -35.0, "{offset}");
    }
}

#[test]
fn only_the_nearest_labels_are_shown() {
    let game = Game::new(
        "function view.update(game)
          game.camera:first_person(vec(0, 0, 0))
          for z = -5, 500 do game:draw({ label = z, position = vec(0, 0, z) }) end
        end",
    );
    assert_eq!(game.texts(), Vec::from_iter((1..=200).rev().map(|z| z.to_string())));
}

#[test]
fn a_drawn_thing_is_the_same_one_for_as_long_as_it_is_drawn() {
    let mut game = Game::new(
        "function view.update(game)
          if game.controls:held('x') then game:draw({ shape = 'cone' }) end
          for i = 1, 2 do game:draw({ light = 9, position = vec(i, 0, 0) }) end
        end",
    );
    let before = game.instances().to_vec();
    assert_eq!(before[1].model, Model::Light { radius: 9.0, intensity: 1.0 });
    assert_ne!(before[1].key, before[2].key);
    game.step([key("x", true)]);
    assert_eq!(game.instances()[2..], before[1..]);
    game.step([key("x", false)]);
    assert_eq!(game.instances(), before);
}

#[test]
fn an_event_starts_effects_that_end_by_themselves() {
    let mut game = Game::new(
        "function view.on.blast(game, at)
          game:effect({ particles = { burst = 30, life = 0.5 }, color = 'yellow' }, at)
          game:effect({ shape = 'box', velocity = vec(0, 1, 0), grow = 2 }, at, 1)
          game:effect('assets/hero.glb', at)
        end",
    );
    game.running.tick(&["blast"]);
    let mut after = |frames| {
        (0..frames).for_each(|_| _ = game.step([]));
        game.instances()[1..].to_vec()
    };
    assert!(matches!(&after(1)[0].model, Model::Particles(it) if it.burst == 30));
    let rising = &after(30)[0];
    assert_near(rising.position, [8.0, 1.1, 0.0]);
    assert_near(rising.scale, [2.2; 3]);
    assert_eq!([after(30).len(), after(50).len()], [1, 0]);
}

#[test]
fn the_last_particles_of_an_effect_live_out_their_lives() {
    let mut game = Game::new(
        "function view.on.blast(game, at) game:effect({ particles = { rate = 9, life = 1 } }, at, 1) end",
    );
    game.running.tick(&["blast"]);
    let rates = [40, 40, 40].map(|frames| {
        (0..frames).for_each(|_| _ = game.step([]));
        game.instances().iter().find_map(|instance| match &instance.model {
            Model::Particles(particles) => Some(particles.rate),
            _ => None,
        })
    });
    assert_eq!(rates, [Some(9.0), Some(0.0), None]);
}

#[test]
fn a_sound_starts_once_and_music_goes_on_until_it_is_stopped() {
    let mut game = Game::new(
        "function view.on.blast(game, at)
          game:sound('assets/pop.wav', { at = at, pitch = 2 })
          game:music('assets/pop.wav', 0.5)
        end
        function view.input(game, controls) if controls:pressed('m') then game:music(nil) end end",
    );
    game.running.tick(&["blast"]);
    game.step([]);
    let [sound] = &game.frame.sounds[..] else { panic!("expected one sound") };
    assert_eq!((sound.position, sound.pitch), (Some(Vec3::new(8.0, 0.5, 0.0)), 2.0));
    game.step([]);
    assert!(game.frame.sounds.is_empty());
    assert_eq!(game.frame.music.as_ref().map(|music| music.volume), Some(0.5));
    game.step(tap_key("m"));
    assert!(game.frame.music.is_none());
}
