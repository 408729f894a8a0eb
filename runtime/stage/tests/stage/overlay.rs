use std::time::Duration;

use kumpu_frame::{Action, Event};
use kumpu_pack::Problem;
use kumpu_sim::Output;
use kumpu_stage::{Command, Measures};

use crate::game::*;
use crate::window::*;

fn open(body: &str, tab: &str) -> Window {
    let mut window = Window::playing(body);
    window.step(tap_key("f1"));
    window.screen.take_output();
    window.press(tab);
    window
}

#[test]
fn the_log_counts_repeats_and_keeps_an_error_through_a_flood_of_prints() {
    let mut window = open("print('hello') print('hello')", "Log");
    window.assert_shows(&["hello  ×2"]);
    window.screen.log(&Output::Error(Problem::new("scripts/rules.lua", "oops").at(7)));
    (0..500).for_each(|count| {
        window.screen.log(&Output::Print {
            text: format!("print {count}"),
            file: "scripts/rules.lua".into(),
            line: Some(1),
        })
    });
    window.step([]);
    window.assert_shows(&["scripts/rules.lua:7: oops", "print 499"]);
    assert!(!window.shows("hello"));
    window.step(tap_key("f1"));
    assert!(!window.shows("print 499"));
}

#[test]
fn the_log_keeps_a_save_that_was_refused() {
    let mut window = open("", "Log");
    window.set(|status| status.problem = Some(Problem::new("game.toml", "oops").at(2)));
    window.step([]);
    window.set(|status| status.problem = None);
    window.assert_shows(&["game.toml:2: oops"]);
    assert!(!window.shows("×2"));
}

#[test]
fn the_inspector_opens_the_state_a_branch_at_a_time() {
    let mut window = open("", "State");
    window.assert_shows(&["round", "3"]);
    window.press("entities");
    assert!(!window.shows("(8, 0.500, 0)"));
    window.press("/entities/0");
    window.assert_shows(&["(8, 0.500, 0)"]);
}

#[test]
fn the_inspector_pages_through_many_entities() {
    let rules = "return { start = function(game)
      for i = 1, 120 do game:spawn({ shape = 'box', body = 'static', name = 'box ' .. i }) end
    end }";
    let mut window = open("", "State");
    window.running = Some(Match::new(&version(&[("scripts/rules.lua", rules)])));
    (0..20).for_each(|_| _ = window.step([]));
    window.press("entities");
    assert!(window.shows("box 50") && !window.shows("box 51"));
    window.press("Next 50 of 120");
    assert!(window.shows("box 51") && !window.shows("box 50"));
}

#[test]
fn collider_outlines_are_drawn_while_they_are_switched_on_and_it_is_open() {
    let mut window = open("", "Log");
    let outlined = |window: &Window| !window.frame.world.as_ref().unwrap().lines.is_empty();
    assert!(!outlined(&window));
    window.press("Collider outlines");
    assert!(outlined(&window));
    window.step(tap_key("f1"));
    assert!(!outlined(&window));
}

#[test]
fn totals_become_rates_and_the_sliders_set_the_link() {
    assert!(!Window::new().screen.wants_measures(Duration::ZERO));
    let mut window = open("", "Time");
    for tenth in 0..30 {
        let now = Duration::from_millis(100 * tenth);
        assert!(window.screen.wants_measures(now));
        let measures = Measures {
            rtt: Some(Duration::from_millis(80)),
            bytes_sent: 200 * tenth,
            bytes_received: 700 * tenth,
            ticks: 6 * tenth,
            script_times: vec![("scripts/door.lua".into(), Duration::from_micros(1500))],
            lag_ms: 50.0,
            loss_percent: 5.0,
        };
        window.screen.measure(now, measures);
        assert!(!window.screen.wants_measures(now + FRAME));
    }
    window.step([]);
    window.assert_shows(&["scripts/door.lua", "0.250 ms"]);
    window.press("Network");
    window.assert_shows(&["Round trip 80.0 ms", "Sent 2.0 kB/s", "Received 7.0 kB/s", "Loss 5%"]);
    let slide =
        Event::Widget { id: named(&window.frame, "Delay").id, action: Action::Slide(147.0) };
    assert_eq!(window.step([slide]).commands, [Command::Link { lag_ms: 150.0, loss_percent: 5.0 }]);
}
