use kumpu_frame::*;

use crate::screen::*;

fn entry(text: &str) -> Widget {
    widget(1, Kind::Entry { text: string(text), hint: "Name".into(), max_chars: 8 }, [])
}

fn typing_in(text: &str) -> Screen {
    let mut screen = Screen::modal(entry(text));
    screen.keys("down enter");
    assert!(screen.ui.typing().is_some());
    screen
}

fn edit(text: &str) -> Event {
    act(1, Action::Edit(text.into()))
}

#[test]
fn typing_takes_the_keyboard_until_enter() {
    let mut screen = typing_in("An");
    screen.ui.type_text("u");
    screen.keys("u f1 enter u");
    let [f1, u] = [stroke("f1"), stroke("u")];
    assert_eq!(screen.events(), [&[edit("Anu")], &f1[..], &[act(1, Action::Press)], &u].concat());
}

#[test]
fn the_caret_moves_and_erases_by_whole_letters() {
    let mut screen = typing_in("xa\u{308}y");
    screen.keys("left backspace home delete");
    assert_eq!(screen.events(), [edit("xy"), edit("y")]);
}

#[test]
fn an_entry_takes_no_more_than_its_limit_and_no_control_characters() {
    let mut screen = typing_in("");
    screen.ui.type_text("Äi\njä\u{8}Äijä!!");
    screen.ui.type_text("?");
    assert_eq!(screen.events(), [edit("ÄijäÄijä")]);
}

#[test]
fn nothing_typed_is_lost_while_frames_lag_but_new_text_from_the_game_wins() {
    let mut screen = typing_in("A");
    screen.ui.type_text("b");
    screen.show(entry("A"));
    screen.ui.type_text("c");
    screen.show(entry(""));
    screen.ui.type_text("d");
    assert_eq!(screen.events(), [edit("Ab"), edit("Abc"), edit("d")]);
}

#[test]
fn a_tap_puts_the_caret_where_it_falls_and_a_tap_elsewhere_ends_typing() {
    let mut screen = Screen::of(entry("mmmm"));
    screen.tap(1);
    screen.ui.type_text("x");
    assert_eq!(screen.events(), [edit("mmxmm")]);
    screen.tap_at(Vec2::ZERO);
    assert_eq!(screen.ui.typing(), None);
}
