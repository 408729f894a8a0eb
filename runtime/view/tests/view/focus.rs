use kumpu_frame::*;

use crate::screen::*;

/// Buttons 10 to 15, in two rows.
fn pad() -> Widget {
    widget(1, Kind::Grid { columns: 3 }, (10..16).map(button))
}

#[test]
fn arrows_move_to_the_neighbour_and_stop_at_the_edge() {
    let mut screen = Screen::modal(pad());
    for (key, focused) in [
        ("down", 10),
        ("right", 11),
        ("pad_down", 14),
        ("down", 14),
        ("left", 13),
        ("up", 10),
        ("tab", 11),
    ] {
        screen.keys(key);
        assert_eq!(screen.focused(), Some(focused), "after {key}");
    }
    screen.keys("pad_a");
    assert_eq!(screen.events(), press(11));
}

#[test]
fn the_focus_skips_what_is_disabled() {
    let mut screen = Screen::modal(pad().with(|it| it.children[1].disabled = true));
    screen.keys("right right");
    assert_eq!(screen.focused(), Some(12));
}

#[test]
fn a_stick_moves_the_focus_once_for_each_push() {
    let mut screen = Screen::modal(pad());
    for x in [0.9, 0.0, 0.7, 1.0, 0.5, 0.8] {
        screen.ui.handle(Event::Stick { right: false, value: Vec2::X * x });
    }
    assert_eq!(screen.focused(), Some(11));
}

#[test]
fn a_game_keeps_its_keys_until_the_player_steps_into_its_buttons() {
    let mut screen = Screen::of(pad());
    screen.keys("pad_right pad_a");
    assert_eq!(screen.events(), [stroke("pad_right"), stroke("pad_a")].concat());
    screen.keys("pad_select pad_right pad_a pad_b");
    assert_eq!(screen.events(), press(11));
    screen.keys("pad_a");
    assert_eq!(screen.events(), stroke("pad_a"));
}

#[test]
fn keys_that_the_ui_has_no_use_for_pass_through_a_modal_layer() {
    let mut screen = Screen::modal(pad());
    screen.keys("down escape f1");
    assert_eq!(screen.events(), [stroke("escape"), stroke("f1")].concat());
}

#[test]
fn a_key_that_was_down_before_a_menu_opened_still_comes_up() {
    let mut screen = Screen::of(pad());
    let [down, up] = stroke("left");
    screen.ui.handle(down);
    screen.show_layers([(pad(), true)]);
    screen.ui.handle(up);
    assert_eq!(screen.events(), stroke("left"));
}

#[test]
fn a_list_scrolls_to_its_focus() {
    let mut screen = Screen::modal(list(1));
    screen.keys(&["down"; 10].join(" "));
    assert_eq!(screen.focused(), Some(19));
    assert_eq!(screen.place(19)[1], screen.place(1)[1] + 100);
}

#[test]
fn the_focus_goes_on_to_the_next_screen_but_not_into_the_game() {
    let mut screen = Screen::modal(button(1));
    screen.keys("down");
    screen.show_layers([(button(2), true)]);
    assert_eq!(screen.focused(), Some(2));
    screen.show(button(3));
    assert_eq!(screen.focused(), None);
}

#[test]
fn sideways_arrows_move_a_slider() {
    let slider = Kind::Slider { value: 95.0, min: 0.0, max: 100.0, color: WHITE };
    let mut screen = Screen::modal(widget(1, slider, []));
    screen.keys("down right right left");
    assert_eq!(screen.events(), [100.0, 95.0].map(|value| act(1, Action::Slide(value))));
}
