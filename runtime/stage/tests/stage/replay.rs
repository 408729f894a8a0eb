use std::time::Duration;

use kumpu_frame::{Action, Event};
use kumpu_stage::{Command, Replay};

use crate::game::*;
use crate::window::*;

fn at(position: f64, paused: bool) -> Window {
    let mut window = Window::playing("");
    window.set(|status| status.replay = Some(Replay { position, length: 125.0, paused }));
    window
}

fn seek(seconds: u64) -> Command {
    Command::Seek(Duration::from_secs(seconds))
}

#[test]
fn a_replay_shows_its_time_and_pauses_by_button_or_key() {
    assert!(!Window::playing("").can_press("Play or pause"));
    let mut window = at(61.9, false);
    window.assert_shows(&["1:01 / 2:05"]);
    assert_eq!(window.press("Play or pause"), [Command::Pause(true)]);
    assert_eq!(at(61.9, true).step(tap_key("space")).commands, [Command::Pause(false)]);
}

#[test]
fn a_replay_that_is_over_plays_again_from_the_start() {
    assert_eq!(at(125.0, false).press("Play or pause"), [seek(0), Command::Pause(false)]);
}

#[test]
fn skipping_stops_at_the_ends() {
    let skips = |position| ["Skip back", "Skip on"].map(|name| at(position, true).press(name));
    assert_eq!(skips(2.0), [[seek(0)], [seek(7)]]);
    assert_eq!(skips(123.0), [[seek(118)], [seek(125)]]);
}

#[test]
fn a_long_drag_in_one_frame_seeks_once() {
    let mut window = at(0.0, false);
    let id = named(&window.frame, "Position").id;
    let drag = (0..=100).map(|to| Event::Widget { id, action: Action::Slide(to as f32) });
    assert_eq!(window.step(drag).commands, [seek(100)]);
    assert_eq!(window.screen.take_output(), []);
}

#[test]
fn the_overlay_rewinds_no_further_than_the_history_goes() {
    let mut window = Window::playing("");
    window.step(tap_key("f1"));
    assert!(!window.shows("Rewind"));
    window.set(|status| status.rewindable = 7.0);
    let rewind = |seconds| [Command::Rewind(Duration::from_secs(seconds))];
    assert_eq!([window.press("5 s"), window.press("10 s")], [rewind(5), rewind(7)]);
    assert!(!window.can_press("30 s"));
}
