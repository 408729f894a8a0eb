//! What goes on while something else stands still: a view, a host or a window.

use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use kumpu_app::mlua::{Lua, Value};
use kumpu_app::{Config, Event, Module, Options, Place, Start};
use kumpu_frame::{Input, Source};

use crate::device::{RULES, device, hosting, save};
use crate::player::{PATIENCE, Player, config, shows};

/// Scripts that call `require("gate")()` stand still while the gate is locked.
fn gated(gate: &Arc<Mutex<()>>, config: Config) -> Config {
    let gate = gate.clone();
    let open = Arc::new(move |lua: &Lua| {
        let gate = gate.clone();
        lua.create_function(move |_, ()| Ok(gate.lock().is_ok())).map(Value::Function)
    });
    let modules = vec![Module { name: "gate".into(), open }];
    Config { scripts: Options { modules, ..Options::default() }, ..config }
}

#[test]
fn a_view_that_stands_still_does_not_hold_up_the_match() {
    let (device, gate) = (device("Clapping"), Arc::default());
    let view = "return { ui = function() require('gate')() return 'Drawn' end }";
    save(&device, "scripts/view.lua", view);
    let host = Player::start(gated(&gate, Config { start_at: Some(1), ..hosting(&device) }));
    host.sees("Drawn");
    let locked = gate.lock().unwrap();
    let mut remote = host.remote();
    let window = thread::spawn(move || remote.frame(Input::default()));
    host.skip_events();
    for _ in 0..10 {
        host.hears(|event| matches!(event, Event::State(_)).then_some(()));
    }
    assert!(!window.is_finished());
    drop(locked);
    assert!(shows(&window.join().unwrap(), "Drawn"));
}

#[test]
fn a_lone_guest_is_offered_to_carry_on_and_gives_way_if_the_host_was_there_after_all() {
    let (device, gate) = (device("Clapping"), Arc::default());
    let tick = "game.state.ticks += 1";
    save(&device, "scripts/rules.lua", &RULES.replace(tick, &format!("{tick} require('gate')()")));
    let host = Player::start(gated(&gate, Config { start_at: Some(2), ..hosting(&device) }));
    let start = Start::Join(Place::Addresses(vec![host.listening().1]));
    let own = Config { start, ..config(device.path()) };
    let guest = Player::start(gated(&Arc::default(), own));
    guest.press("Clap");
    guest.sees("Claps 1");
    guest.hears(|it| {
        matches!(it, Event::State(it) if it["tick"].as_u64() > Some(120)).then_some(())
    });

    let locked = gate.lock().unwrap();
    guest.press("Carry on here");
    guest.sees("You are the host now");
    guest.listening();
    drop(locked);
    guest.sees("is the host now");
    guest.press("Clap");
    host.sees("Claps 2");
}

#[test]
fn a_window_at_rest_is_woken_for_news_and_for_the_end_and_for_nothing_else() {
    let device = device("Clapping");
    let (host, (wake, wakes)) = (Player::start(hosting(&device)), mpsc::channel());
    let address = host.listening().1;
    host.watch(|frame| (frame.rest == Duration::MAX).then_some(()));
    host.remote().wake_with(Box::new(move || wake.send(()).unwrap_or_default()));
    // The lobby's own timers fire meanwhile.
    assert!(wakes.recv_timeout(Duration::from_millis(1500)).is_err());

    let start = Start::Join(Place::Addresses(vec![address]));
    let _guest = Player::start(Config { start, ..config(device.path()) });
    wakes.recv_timeout(PATIENCE).unwrap();
    host.sees("Players 2");
    wakes.try_iter().for_each(drop);
    host.remote().leave();
    wakes.recv_timeout(PATIENCE).unwrap();
}
