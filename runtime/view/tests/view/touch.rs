use kumpu_frame::Phase::{Cancel, Down, Move, Up};
use kumpu_frame::*;

use crate::screen::*;

const NOWHERE: Vec2 = Vec2::new(700.0, 50.0);

#[test]
fn a_tap_within_one_frame_presses_and_the_game_hears_nothing_else() {
    let mut screen = Screen::of(button(1));
    screen.tap(1);
    assert_eq!(screen.events(), press(1));
}

#[test]
fn a_swipe_within_one_frame_reaches_the_game_whole_even_across_a_button() {
    let mut screen = Screen::of(button(1));
    let path = [(Down, NOWHERE), (Move, screen.center(1)), (Up, screen.center(1))];
    path.iter().for_each(|&(phase, position)| screen.finger(3, phase, position));
    assert_eq!(
        screen.events(),
        path.map(|(phase, position)| Event::Pointer { id: 3, phase, position })
    );
}

#[test]
fn the_mouse_is_a_finger_and_a_button_unless_a_widget_takes_it() {
    let mut screen = Screen::of(button(1));
    screen.finger(0, Down, screen.center(1));
    screen.finger(0, Up, screen.center(1));
    assert_eq!(screen.events(), press(1));
    screen.finger(0, Down, NOWHERE);
    let pointer = Event::Pointer { id: 0, phase: Down, position: NOWHERE };
    assert_eq!(screen.events(), [pointer, stroke("mouse_left")[0].clone()]);
}

#[test]
fn a_finger_that_slides_off_or_is_cancelled_does_not_press() {
    let mut screen = Screen::of(button(1));
    for (phase, position) in [(Up, NOWHERE), (Cancel, screen.center(1))] {
        screen.finger(1, Down, screen.center(1));
        screen.finger(1, phase, position);
        assert_eq!(screen.events(), press(1)[..2]);
    }
}

#[test]
fn one_finger_holds_a_stick_while_another_presses_a_button() {
    let stick = sized(2, Kind::Stick { color: WHITE }, 160.0, 160.0);
    let mut screen = Screen::of(widget(1, Kind::Row, [stick, button(3)]));
    screen.finger(7, Down, screen.center(2));
    screen.finger(7, Move, screen.center(2) - Vec2::Y * 200.0);
    screen.tap(3);
    screen.finger(7, Up, NOWHERE);
    let events = screen.events();
    assert_eq!(events[..2], [Vec2::ZERO, Vec2::Y].map(|value| act(2, Action::Stick(value))));
    assert_eq!(events[2..5], press(3));
    assert_eq!(events.last(), Some(&act(2, Action::Stick(Vec2::ZERO))));
}

#[test]
fn a_held_button_is_let_go_when_it_is_disabled_or_goes_or_the_window_loses_focus() {
    let endings: [fn(&mut Screen); 3] = [
        |screen| screen.show(button(1).with(|it| it.disabled = true)),
        |screen| screen.show(button(2)),
        |screen| screen.ui.handle(Event::Blur),
    ];
    for end in endings {
        let mut screen = Screen::of(button(1));
        let center = screen.center(1);
        screen.finger(1, Down, center);
        end(&mut screen);
        screen.finger(1, Up, center);
        let mut events = screen.events();
        events.retain(|event| *event != Event::Blur);
        assert_eq!(events, press(1)[..2]);
    }
}

#[test]
fn a_press_survives_the_frames_between_down_and_up() {
    let labelled = |label| button(1).with(|it| it.children.push(text(2, label)));
    let mut screen = Screen::of(labelled("3"));
    screen.finger(1, Down, screen.center(1));
    screen.show(labelled("2"));
    screen.finger(1, Up, screen.center(1));
    assert_eq!(screen.events(), press(1));
}

#[test]
fn what_is_disabled_faded_covered_or_under_a_modal_layer_is_not_pressed() {
    let panel = block(3, 300.0, 300.0).with(|it| it.paint.background = WHITE);
    for layers in [
        vec![(widget(2, Kind::Row, [button(1)]).with(|it| it.disabled = true), false)],
        vec![(button(1).with(|it| it.paint.fade = 1.0), false)],
        vec![(widget(2, Kind::Stack, [button(1), panel]), false)],
        vec![(button(1), false), (text(2, "Menu").top_left(), true)],
    ] {
        let mut screen = Screen::with_files(&[]);
        screen.show_layers(layers);
        screen.tap_at(Vec2::new(400.0, 300.0));
        assert!(!screen.events().iter().any(|event| matches!(event, Event::Widget { .. })));
    }
}

#[test]
fn dragging_a_list_scrolls_it_and_presses_nothing() {
    let mut screen = Screen::of(list(1));
    let (start, top) = (screen.center(12), screen.place(1)[1]);
    screen.finger(1, Down, start);
    screen.finger(1, Move, start - Vec2::Y * 100.0);
    screen.finger(1, Up, start - Vec2::Y * 100.0);
    assert_eq!(screen.events(), press(12)[..2]);
    screen.show(list(1).with(|it| it.paint.radius = 1.0));
    assert_eq!(screen.place(12)[1], top, "it stays scrolled in the next frame");

    screen.tap_at(Vec2::new(400.0, top as f32 - 25.0));
    assert!(matches!(screen.events()[0], Event::Pointer { .. }), "what is out of sight is deaf");
}

#[test]
fn a_slider_follows_a_finger_between_its_ends() {
    let slider = Kind::Slider { value: 10.0, min: 10.0, max: 30.0, color: WHITE };
    let mut screen = Screen::of(sized(1, slider, 240.0, 40.0));
    screen.finger(1, Down, screen.center(1));
    screen.finger(1, Up, NOWHERE);
    assert_eq!(screen.events(), [20.0, 30.0].map(|value| act(1, Action::Slide(value))));
}

#[test]
fn two_taps_on_a_toggle_in_one_frame_undo_each_other() {
    let mut screen = Screen::of(widget(1, Kind::Toggle { on: false, color: WHITE }, []));
    screen.tap(1);
    screen.tap(1);
    assert_eq!(screen.events(), [true, false].map(|on| act(1, Action::Toggle(on))));
}
