use kumpu_frame::{Action, Align, Color, Event, Kind, Size, Vec2};
use kumpu_sim::Request;

use crate::game::*;

#[test]
fn pressing_a_button_by_its_text_runs_its_handler() {
    let mut game = Game::new(
        "function view.ui(game)
          return ui.column({
            anchor = 'top-right',
            ui.button({ 'Blast', press = function() game:call('blast') end }),
            ui.button({ 'Wait', id = 'wait', enabled = false, press = error }),
          })
        end",
    );
    assert_eq!(
        game.press("Blast").requests,
        [Request::Call { name: "blast".into(), args: vec![] }]
    );
    let refusal = |name| kumpu_stage::press(&game.frame, name).unwrap_err();
    assert_eq!(refusal("Wait"), "the button 'Wait' is not enabled.");
    assert!(refusal("Boom").contains(r#"["Blast", "wait", "Wait"]"#));
    game.step([Event::Widget { id: game.widget("wait").id, action: Action::Press }]);
    assert!(game.prints().is_empty());
}

#[test]
fn children_may_be_text_lists_holes_and_added_later() {
    let game = Game::new(
        "local title = ui.text('title')
        function view.ui(game)
          local column = ui.column({ [0] = 'first', title, false, { 1.5, { ui.text({ 2 }) } } })
          table.insert(column, 'last')
          return { column, nil, game.me.name }
        end",
    );
    assert_eq!(game.texts(), ["first", "title", "1.5", "2", "last", "Aino"]);
}

#[test]
fn text_is_shown_as_it_is() {
    let game = Game::new(
        r#"function view.ui() return { 'Äijä 王 🙂', '<b>%s[color]', '', ('王'):sub(1, 2) } end"#,
    );
    assert_eq!(game.texts(), ["Äijä 王 🙂", "<b>%s[color]", "", "\u{fffd}"]);
}

#[test]
fn a_widget_keeps_its_id_while_its_siblings_come_and_go() {
    let mut game = Game::new(
        "function view.ui(game)
          local more, rows = game.controls:held('x'), {}
          if more then table.insert(rows, ui.row({ id = 'new' })) end
          table.insert(rows, ui.row({ id = 'old' }))
          return ui.column({ id = 'all', more and ui.button({}), rows, ui.button({}) })
        end",
    );
    let ids = |game: &Game| Vec::from_iter(game.widget("all").children.iter().map(|it| it.id));
    let before = ids(&game);
    game.step([key("x", true)]);
    let after = ids(&game);
    assert_eq!(after[2..], before);
    assert!(after[..2].iter().all(|id| !before.contains(id)));
}

#[test]
fn sliders_toggles_and_entries_hand_back_what_the_player_set() {
    let mut game = Game::new(
        "view.state = { volume = 0, on = false, name = '' }
        function view.ui(game)
          local memory = game.memory
          local function set(key) return function(value) memory[key] = value end end
          return {
            ui.slider({ id = 'volume', value = memory.volume, step = 0.1, change = set('volume') }),
            ui.toggle({ id = 'on', value = memory.on, change = set('on') }),
            ui.entry({ value = memory.name, hint = 'Name', max = 3, change = set('name') }),
            memory.volume,
          }
        end",
    );
    game.step([Event::Widget { id: game.widget("volume").id, action: Action::Slide(0.27) }]);
    game.press("on");
    game.step(kumpu_stage::type_in(&game.frame, "Name", "Äijä").unwrap().events);
    assert_eq!(game.texts(), ["Äij", "0.3"]);
    assert!(matches!(game.widget("on").kind, Kind::Toggle { on: true, .. }));
}

#[test]
fn a_theme_reaches_down_until_something_says_otherwise() {
    let game = Game::new(
        "view.theme = { font = 'assets/round.ttf', accent = '#00f', size = 40 }
        function view.ui()
          return ui.row({
            theme = { size = 20, on_accent = '#0f0' },
            ui.button({ id = 'button', ui.text({ id = 'inner', 'a', wrap = false }) }),
            ui.text({ id = 'own', 'b', size = 9 }),
          })
        end",
    );
    let text = |name| match &game.widget(name).kind {
        Kind::Text(text) => (text.size, text.color.0, text.font.as_deref(), text.one_line),
        other => panic!("{other:?}"),
    };
    assert_eq!(game.widget("button").paint.background, Color([0, 0, 255, 255]));
    assert_eq!(text("inner"), (20.0, [0, 255, 0, 255], Some("assets/round.ttf"), true));
    assert_eq!(text("own"), (9.0, [255; 4], Some("assets/round.ttf"), false));
}

#[test]
fn properties_reach_the_frame() {
    let game = Game::new(
        "function view.ui()
          return ui.grid({
            id = 'grid', columns = 3, anchor = 'bottom-left', width = 'fill', height = 90, x = 4,
            opacity = 0.75, enabled = false,
            ui.bar({ id = 'bar', value = 30, max = 20 }),
            ui.graph({ id = 'graph', values = { 1, 2 }, max = 4 }),
            ui.list({ ui.image({ 'assets/star.svg', id = 'star', width = 30 }) }),
          })
        end",
    );
    let grid = game.widget("grid");
    assert_eq!(grid.kind, Kind::Grid { columns: 3 });
    assert_eq!((grid.layout.width, grid.layout.height), (Size::Fill, Size::Units(90.0)));
    assert_eq!((grid.layout.anchor, grid.layout.margin), ([Align::Start, Align::End], 16.0));
    assert_eq!((grid.layout.offset.x, grid.paint.fade), (4.0, 0.25));
    assert!(matches!(game.widget("bar").kind, Kind::Bar { value: 1.0, .. }));
    assert!(
        matches!(&game.widget("graph").kind, Kind::Graph { values, .. } if *values == [0.25, 0.5])
    );
    assert!(game.widget("star").disabled && game.widget("star").layout.height == Size::Fit);
}

#[test]
fn a_widget_can_stand_on_a_point_of_the_world() {
    let game = Game::new(
        "function view.update(game) game.camera:first_person(vec(0, 0, 0)) end
        function view.ui()
          return { ui.text({ 'ahead', id = 'a', at = vec(0, 0, 5), y = -9 }), ui.text({ 'behind', at = vec(0, 0, -5) }) }
        end",
    );
    assert_eq!(game.texts(), ["ahead"]);
    assert_eq!(game.widget("a").layout.offset, Vec2::new(0.0, -9.0));
}
