//! A downloaded game's view stays out of the shell, and within its limits.

use kumpu_stage::Command;

use crate::game::*;
use crate::window::*;

#[test]
fn a_view_reaches_nothing_of_the_shell() {
    for (code, error) in [
        ("require('shell.parts')", "shell"),
        ("shell:quit()", "nil"),
        ("game.shell:quit()", "shell"),
        ("return ui.image('assets/shell/door.svg')", "no file"),
        ("game:sound('assets/shell/tap.wav')", "no file"),
        ("ui.button = print", "read-only"),
    ] {
        let mut window = Window::playing(&format!("function view.ui(game) {code} end"));
        assert_eq!(window.step([]).commands, []);
        let output = format!("{:?}", window.screen.take_output());
        assert!(output.contains("Error") && output.contains(error), "{code} gave {output}");
    }
}

#[test]
fn the_way_out_is_over_whatever_a_view_draws_and_takes_its_keys() {
    let mut window = Window::playing(
        "local count = 0
        function view.update(game) game.screen.capture_mouse = true count += 1 error(count) end
        function view.ui()
          return ui.button({ 'Leave', id = 'Menu', modal = true, width = 'fill', height = 'fill',
            key = { 'escape', 'pad_start' }, press = function() end })
        end",
    );
    let [game, shell, _banner] = &window.frame.layers[..] else { panic!("not three layers") };
    assert!(game.of_game && !shell.of_game);
    for way in ["escape", "pad_start"] {
        window.step(tap_key(way));
        let top = window.frame.layers.last().unwrap();
        assert!(top.modal && !top.of_game && !window.frame.capture_mouse);
        let leave = kumpu_stage::press(&window.frame, "Leave").unwrap();
        assert_eq!(window.step(leave.events).commands, [Command::Leave]);
        window.step(tap_key(way));
    }
}

/// A script chooses what is hashed, so chance is not enough to keep ids apart.
#[test]
fn no_widget_of_a_view_can_have_the_id_of_one_of_the_shell() {
    let window = Window::playing(
        "function view.update(game) game:draw({ label = 'x', position = vec(8, 0, 0) }) end
        function view.ui() local t = {} for i = 1, 500 do t[i] = ui.row({ id = i, i }) end return t end",
    );
    for (layer, number) in window.frame.layers.iter().zip(0..) {
        assert!(widgets(layer).iter().all(|widget| widget.id.0 % 4 == number));
    }
}

#[test]
fn each_flood_is_allowed_up_to_its_limit_and_is_one_clear_error_past_it() {
    let each = |call: &str| format!("for i = 1, N do {call} end");
    for (code, limit) in [
        ("local t = {} for i = 1, N do t[i] = 'x' end return t".into(), 5_000),
        (format!("local t = {{}} {} return t", each("t[i] = ui.image('assets/star.svg')")), 5_000),
        ("local t = 'x' for i = 2, N do t = ui.row({ t }) end return t".into(), 32),
        ("return { ('x'):rep(100000), ('x'):rep(N - 100000) }".into(), 200_000),
        ("return ui.graph({ values = table.create(N, 1) })".into(), 1_000),
        (each("game:draw({ shape = 'box' })"), 10_000),
        (each("game:draw({ label = 'x' })"), 10_000),
        (each("game:effect({ shape = 'box' })"), 1_000),
        (each("game:sound('assets/pop.wav')"), 1_000),
        ("game:effect({ particles = { burst = N } })".into(), 1_000),
        ("game:visual(game.me.ball).label = ('x'):rep(N)".into(), 256),
    ] {
        for count in [limit, limit + 1, limit * 10] {
            let mut game =
                Game::new(&format!("local N = {count} function view.ui(game) {code} end"));
            game.step([]);
            let errors = game.errors();
            let is_told = matches!(&errors[..], [error] if error.line.is_some() && error.message.contains(&limit.to_string()));
            assert!(
                if count == limit { errors.is_empty() } else { is_told },
                "{code}, {count}: {errors:?}"
            );
        }
    }
}

#[test]
fn what_a_view_piles_up_over_many_frames_stays_within_bounds() {
    let mut game = Game::new(
        "function view.update(game)
          for i = 1, 900 do
            game:effect({ shape = 'box', label = 'x', scale = i / 1000 }, vec(8, 0, 0), 60)
            game:sound('assets/pop.wav')
            game:visual(game.me.ball).scale = i
          end
        end",
    );
    (0..11).for_each(|_| _ = game.step([]));
    assert_eq!(game.errors(), []);
    assert_eq!(
        [game.instances().len(), game.texts().len(), game.frame.sounds.len()],
        [1001, 200, 16]
    );
    assert_eq!(game.instances()[1].scale.x, 0.801, "the oldest have ended");
}
