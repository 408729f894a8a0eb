//! Each mistake is told once, with its file, its line, what was expected and what came.

use crate::game::*;

/// `code` is on line 2 of a handler.
#[track_caller]
fn assert_told(handler: &str, code: &str, parts: &[&str]) {
    let mut game = Game::new(&format!("function view.{handler}(game)\n{code}\nend"));
    game.step([]);
    game.step([]);
    let errors = game.errors();
    let [error] = &errors[..] else { panic!("{code} gave {errors:?}") };
    assert_eq!((&*error.file, error.line), ("scripts/view.lua", Some(2)), "{code} gave {error}");
    assert!(parts.iter().all(|part| error.message.contains(part)), "{code} gave {error}");
}

#[test]
fn a_wrong_widget_is_explained() {
    for (widget, parts) in [
        ("ui.buton({})", &["kumpu.ui has no 'buton'", "'button'"][..]),
        ("ui.row({ widht = 3 })", &["ui.row has no 'widht'", "'width'"]),
        ("ui.row({ press = print })", &["ui.row has no 'press'", "It has gap"]),
        ("ui.row({ width = 'wide' })", &["width: expected a number", "got \"wide\""]),
        ("ui.row({ x = 0 / 0 })", &["x: expected a number", "NaN"]),
        ("ui.row({ anchor = 'top_left' })", &["\"top-left\"", "got \"top_left\""]),
        ("ui.row({ background = '#12' })", &["background: ", "#12"]),
        ("ui.row({ true })", &["child 1: expected a widget", "true"]),
        ("ui.row({ { gap = 3 } })", &["a plain table with 'gap'"]),
        ("ui.row({ game.me.ball })", &["child 1", "an entity"]),
        ("ui.row({ ui.row({ id = 1 }), ui.row({ id = 1 }) })", &["a sibling has the id '1'"]),
        ("ui.row({ theme = { acent = 'red' } })", &["a theme has no 'acent'", "'accent'"]),
        ("ui.row()", &["ui.row", "table", "nil"]),
        ("ui.row(setmetatable({}, {}))", &["ui.row", "no metatable"]),
        ("ui.row(game.state)", &["ui.row", "a new table"]),
        ("select(2, pcall(ui.row, { gap = 'wide' }))", &["gap: expected a number"]),
        ("table.clone(ui.row({ gap = 'wide' }))", &["gap: expected a number"]),
        ("ui.text({ size = 3 })", &["ui.text: text: expected a string", "nil"]),
        ("ui.text({ 'a', 'b' })", &["ui.text: expected no children", "\"b\""]),
        ("ui.text({ 'a', font = 'assets/star.svg' })", &[".ttf or .otf", "star.svg"]),
        ("ui.image('assets/Star.svg')", &["no file 'assets/Star.svg'", "'assets/star.svg'"]),
        ("ui.button({ press = 'go' })", &["press: expected a function", "\"go\""]),
        ("ui.button({ input = 'jumb' })", &["rules.input declares no 'jumb'", "'jump'"]),
        ("ui.button({ key = { 'spcae' } })", &["no key or button 'spcae'", "'space'"]),
        ("ui.bar({})", &["ui.bar: value: expected a number", "nil"]),
        ("ui.slider({ value = 1, min = 2, max = 2 })", &["expected min under max, got 2 and 2"]),
        ("ui.grid({})", &["columns: expected a number from 1", "nil"]),
    ] {
        assert_told("ui", &format!("local wrong = {widget}\nreturn ui.column({{ wrong }})"), parts);
    }
}

#[test]
fn a_wrong_call_is_explained() {
    for (call, parts) in [
        (
            "game.camera:look_down_at(game.me.ball, 9)",
            &["point: expected a vector", "an entity"][..],
        ),
        ("game.camera:follow(vec(0, 0, 0))", &["camera:follow: distance", "nil"]),
        ("game.camera:folow()", &["camera has no 'folow'", "'follow'"]),
        ("game.camera.turn(vec(0, 0, 0))", &["camera:turn", "colon"]),
        ("game.camera.position = vec(0 / 0, 0, 0)", &["position: ", "NaN"]),
        ("game.camera.forward = vec(0, 0, 1)", &["forward: ", "only be read"]),
        ("game.screen.capture_mouse = 1", &["true or false", "got 1"]),
        ("print(game.controls.swype)", &["controls has no 'swype'", "'swipe'"]),
        ("game.controls:held('Space')", &["no key or button 'Space'", "'space'"]),
        ("game.controls.held('space')", &["controls:held", "colon"]),
        ("game:visual(game.me)", &["entity: expected an entity", "a player"]),
        ("game:visual(game.me.ball).colour = 'red'", &["visual has no 'colour'", "'color'"]),
        ("game:visual(game.me.ball).model = 'assets/x.glb'", &["no file 'assets/x.glb'"]),
        ("game:visual(game.me.ball):roll(0)", &["radius: expected a number from", "0"]),
        ("game.sound('assets/pop.wav')", &["game:sound", "colon"]),
        ("game:sound('pop.wav')", &["no file 'pop.wav'", "'assets/pop.wav'"]),
        ("game:sound('assets/pop.wav', { loud = 1 })", &["no 'loud'", "volume"]),
        (
            "local v = game:visual(game.me.ball) v.color = setmetatable({}, { __tostring = function() return v.label end })",
            &["expected a colour", "got a table"],
        ),
        ("game:music(3)", &[".wav or .ogg", "got 3"]),
        ("game:draw({ shape = 'ball' })", &["\"sphere\"", "got \"ball\""]),
        ("game:draw({ shape = 'box', light = 3 })", &["expected one of", "got 2"]),
        ("game:effect({ particles = { burst = 1e6 } })", &["burst: ", "0 to 1000"]),
        ("game:effect('assets/hero.glb', nil, 1e3)", &["seconds: ", "0 to 60"]),
    ] {
        assert_told("update", call, parts);
    }
}

#[test]
fn a_tree_that_holds_itself_or_repeats_without_end_is_refused() {
    for (code, limit) in [
        ("local t = ui.row({}) t[1] = t return t", "32 deep"),
        ("local t = {} t[1] = t return ui.row({ t })", "32 deep"),
        ("local t = {} for i = 1, 29 do t = { t, t, t } end return ui.row({ t })", "5000 widgets"),
        ("local t = {} for i = 1, 49000 do t[i] = t end return ui.row({ t })", "5000 widgets"),
    ] {
        assert_told("ui", code, &[limit]);
    }
}

#[test]
fn widgets_that_take_too_long_to_read_are_switched_off() {
    let mut game = Game::new(
        "local hollow = table.create(2e6)
        function view.ui() print('ran') return table.create(49000, hollow) end",
    );
    assert!(game.errors()[0].message.contains("take too long"));
    game.step([]);
    assert!(game.prints().is_empty());
}

#[test]
fn a_wrong_entry_of_the_view_is_named_with_its_line() {
    for (body, part) in [
        ("\nfunction view.updte() end", "Did you mean 'update'?"),
        ("\nview.ui = 3", "ui: expected a function"),
        ("\nview.theme = { size = 'big' }", "got \"big\""),
    ] {
        let error = Game::new(body).errors().remove(0);
        assert!(error.line == Some(2) && error.message.contains(part), "{error}");
    }
}

#[test]
fn an_input_that_the_rules_do_not_declare_is_named() {
    let mut game = Game::new("function view.input() return { pok = vec(1, 0, 0) } end");
    assert!(game.step([]).input.is_none());
    assert!(game.errors()[0].message.contains("'poke'"));
}

#[test]
fn one_handler_that_fails_leaves_the_others_running() {
    let mut game = Game::new(
        "function view.update() error('no') end function view.ui(game) return game.state.round end",
    );
    game.step([]);
    assert_eq!((game.errors().len(), game.texts()), (1, vec!["3".into()]));
}

#[test]
fn a_widget_holds_only_what_was_written_and_a_line_that_worked_can_still_fail() {
    let mut game = Game::new(
        "local function row(props) return ui.row(props) end
        function view.ui()
          for key in pairs(row({ gap = 3 })) do assert(key == 'gap', key) end
          return row(table.freeze({}))
        end",
    );
    let errors = game.errors();
    assert!(errors[0].line == Some(1) && errors[0].message.contains("a new table"), "{errors:?}");
}
