use kumpu_frame::{Action, Event, Phase::*, Vec2};
use kumpu_sim::Value;

use crate::game::*;

const FROM_ABOVE: &str = "
  function view.input(game, controls) return { poke = controls.swipe, move = controls.move } end
  function view.update(game) game.camera:look_down_at(game.me.ball.position, 24) end";

fn swipe(id: u64, [x, y]: [f32; 2]) -> [Event; 2] {
    [finger(id, Down, 300.0, 300.0), finger(id, Up, 300.0 + x, 300.0 + y)]
}

#[test]
fn a_swipe_is_the_same_with_a_mouse_and_a_finger_on_any_screen() {
    for (id, screen) in [(0, WIDE), (7, WIDE), (0, TALL), (7, TALL)] {
        let mut game = Game::new(FROM_ABOVE);
        game.screen = screen;
        assert_vector(game.input("poke", swipe(id, [100.0, 0.0])), [-0.5, 0.0, 0.0]);
        assert_vector(game.input("poke", swipe(id, [0.0, -290.0])), [0.0, 0.0, 1.0]);
        assert_eq!(game.input("poke", []), None);
    }
}

#[test]
fn a_slow_frame_loses_no_swipe() {
    let mut game = Game::new(FROM_ABOVE);
    let both = [swipe(0, [200.0, 0.0]), swipe(0, [0.0, 200.0])].concat();
    assert_vector(game.input("poke", both), [-1.0, 0.0, 0.0]);
    assert_vector(game.input("poke", []), [0.0, 0.0, -1.0]);
    assert_eq!(game.input("poke", []), None);
}

#[test]
fn a_swipe_is_seen_to_run_along_the_finger_under_a_tilted_camera() {
    let mut game = Game::new(
        "function view.update(game)
          local camera, swipe = game.camera, game.controls.swipe
          camera:look_at(vec(0, 0, 0), vec(50, 60, -30))
          if not swipe then return end
          local seen = camera:to_screen(swipe) - camera:to_screen(vec(0, 0, 0))
          print(math.round(seen.y / seen.x * 10), seen.x > 0)
        end",
    );
    game.step(swipe(0, [100.0, -100.0]));
    assert_eq!(game.prints(), ["-10\ttrue"]);
}

#[test]
fn a_short_stroke_is_a_tap_and_a_cancelled_one_is_nothing() {
    let mut game = Game::new("function view.input(game, c) print(c.tap, c.swipe) end");
    game.step(swipe(3, [5.0, 0.0]));
    game.step([finger(3, Down, 0.0, 0.0), finger(3, Cancel, 200.0, 0.0)]);
    assert_eq!(game.prints(), ["305, 300, 0\tnil", "nil\tnil"]);
}

#[test]
fn each_finger_is_followed_on_its_own() {
    let mut game = Game::new(
        "function view.input(game, c)
          for _, touch in ipairs(c.touches) do print(touch.id, touch.position - touch.start) end
          print(game.screen.device, c.drag ~= nil)
        end",
    );
    game.step([finger(4, Down, 0.0, 0.0), finger(9, Down, 5.0, 5.0), finger(9, Move, 95.0, 5.0)]);
    assert_eq!(game.prints(), ["4\t0, 0, 0", "9\t90, 0, 0", "touch\ttrue"]);
}

#[test]
fn keys_and_a_pad_move_as_the_camera_sees_it() {
    let mut game = Game::new(FROM_ABOVE);
    let slant = 0.5f32.sqrt();
    assert_vector(game.input("move", [key("w", true), key("right", true)]), [-slant, 0.0, slant]);
    assert_eq!(game.input("move", [Event::Blur]), None);
    let stick = Event::Stick { right: false, value: Vec2::new(0.0, -0.5) };
    assert_vector(game.input("move", [stick]), [0.0, 0.0, -0.5]);

    let mut game = Game::new(
        "function view.input(game, c) return { move = c.move } end
         function view.update(game) game.camera:look_at(vec(9, 0, 0), vec(0, 5, 0)) end",
    );
    assert_vector(game.input("move", [key("pad_up", true)]), [1.0, 0.0, 0.0]);
}

#[test]
fn a_press_shorter_than_a_frame_counts_once() {
    let mut game = Game::new(
        "function view.input(game, c)
          print(c:pressed('pad_a', 'space'), c:held('space'), c:released('space'))
        end",
    );
    game.step(tap_key("space"));
    game.step([]);
    game.step([key("space", true)]);
    game.step([key("space", true)]);
    let expected =
        ["true\ttrue\ttrue", "false\tfalse\tfalse", "true\ttrue\tfalse", "false\ttrue\tfalse"];
    assert_eq!(game.prints(), expected);
}

#[test]
fn the_mouse_turns_the_view_only_while_it_is_captured() {
    let mut game = Game::new(
        "function view.input(game, c)
          print(c.look.x > 0 and c.look.y > 0)
          game.screen.capture_mouse = true
        end",
    );
    assert!(!game.frame.capture_mouse);
    game.step([Event::MouseMotion(Vec2::new(9.0, -9.0))]);
    assert!(game.frame.capture_mouse);
    game.step([Event::MouseMotion(Vec2::new(9.0, -9.0))]);
    assert_eq!(game.prints(), ["false", "true"]);
}

#[test]
fn a_button_feeds_a_pulse_once_and_another_input_while_it_is_held() {
    let mut game = Game::new(
        "function view.ui()
          return { ui.button({ id = 'jump', input = 'jump' }), ui.button({ id = 'run', input = 'run', key = 'shift' }) }
        end",
    );
    let hold = |name, down| Event::Widget { id: game.widget(name).id, action: Action::Hold(down) };
    let [jump, run, stop] = [hold("jump", true), hold("run", true), hold("run", false)];
    let on = Some(Value::Boolean(true));
    assert_eq!([game.input("jump", [jump]), game.input("jump", [])], [on.clone(), None]);
    assert_eq!([game.input("run", [run]), game.input("run", [])], [on.clone(), on.clone()]);
    assert_eq!(game.input("run", [stop]), None);
    assert_eq!([game.input("run", tap_key("shift")), game.input("run", [])], [on, None]);
}

#[test]
fn a_stick_moves_until_it_leaves_the_screen() {
    for stick in ["ui.stick({ id = 's' })", "ui.stick({ id = 's', input = 'move' })"] {
        let mut game = Game::new(&format!(
            "{FROM_ABOVE} function view.ui(game) return not game.controls:held('x') and {stick} end"
        ));
        let tilt = Event::Widget { id: game.widget("s").id, action: Action::Stick(Vec2::X) };
        assert_vector(game.input("move", [tilt]), [-1.0, 0.0, 0.0]);
        assert_vector(game.input("move", [key("x", true)]), [-1.0, 0.0, 0.0]);
        assert_eq!(game.input("move", []), None);
    }
}

#[test]
fn a_modal_widget_stills_the_controls() {
    let mut game = Game::new(&format!(
        "{FROM_ABOVE} function view.ui() return ui.row({{ modal = true }}) end"
    ));
    assert!(game.frame.layers[0].modal);
    assert_eq!(game.input("move", [key("w", true)]), None);
    assert_eq!(game.input("poke", swipe(0, [200.0, 0.0])), None);
}
