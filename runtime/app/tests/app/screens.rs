//! The way from the menu to a match and back, over real sockets.

use std::sync::Arc;

use kumpu_app::mlua::{IntoLua, Lua};
use kumpu_app::{Config, Event, Game, Hold, Module, Options, Place, Start};
use kumpu_frame::Input;
use kumpu_stage::type_in;

use crate::device::{RULES, device, hosting, is_at_tick, save};
use crate::player::{Player, config, shows};

#[test]
fn a_guest_taps_the_code_agrees_plays_and_takes_over_when_the_host_leaves() {
    let (ours, theirs) = (device("Clapping"), device("Another"));
    let (host, guest) = (Player::start(config(ours.path())), Player::start(config(theirs.path())));
    host.press("Host Game");
    let (code, _) = host.listening();

    guest.press("Join Game");
    code.iter().for_each(|icon| drop(guest.press(icon)));
    guest.press("Connect");
    guest.press("Get it");
    guest.sees("Waiting for the host");
    host.sees("Players 2");
    host.press("Start");
    guest.press("Clap");
    host.sees("Claps 1");
    guest.sees("Claps 1");

    host.press("Menu");
    host.press("Leave");
    guest.sees("You are the host now");
    guest.sees("Claps 1");
    host.press("Host Game");
    host.sees("Players 1");
}

#[test]
fn a_found_game_can_be_joined_and_its_host_can_remove_and_lock() {
    let device = device("Findable");
    let host = Player::start(hosting(&device));
    let guest = Player::start(Config { name: Some("Aino".into()), ..config(device.path()) });
    let address = host.listening().1.to_string();
    guest.press("Find Game");
    guest.press(&address);
    host.press("Remove Aino");
    guest.sees("You were removed");
    host.press("Lock");

    let place = Place::Addresses(vec![address.parse().unwrap()]);
    let late = Player::start(Config { start: Start::Join(place), ..config(device.path()) });
    late.sees("The match is locked");
}

#[test]
fn a_wrong_icon_gets_its_own_message() {
    let device = device("Clapping");
    let guest = Player::start(config(device.path()));
    for button in ["Join Game", "sun", "sun", "sun", "sun", "Connect"] {
        guest.press(button);
    }
    guest.sees("A picture is wrong");
}

#[test]
fn a_typed_name_is_remembered_and_a_blank_one_is_not() {
    let device = device("Clapping");
    let player = Player::start(config(device.path()));
    for name in ["Äijä \"王\"", " "] {
        player.frame(player.watch(|frame| type_in(frame, "Your name", name).ok()));
    }
    drop(player);
    Player::start(config(device.path())).sees("Äijä \"王\"");
}

#[test]
fn a_window_that_asks_for_no_frames_stalls_neither_the_match_nor_its_events() {
    let device = device("Clapping");
    let host = Player::start(Config { start_at: Some(1), ..hosting(&device) });
    host.hears(|event| matches!(event, Event::Print { text, .. } if text == "rang").then_some(()));
    host.hears(|event| is_at_tick(event, 180));
}

#[test]
fn a_refused_save_is_shown_and_the_host_may_restart_under_it() {
    let device = device("Clapping");
    let host = Player::start(Config { start_at: Some(1), ..hosting(&device) });
    host.press("Clap");
    host.sees("Claps 1");
    save(&device, "scripts/rules.lua", "return = {}");
    let frame = host.watch(|frame| shows(frame, "rules.lua").then(|| frame.clone()));
    assert!(!shows(&frame, "Restart"), "no restart can mend a syntax error");

    let picky =
        RULES.replace("  game.state.ticks += 1", "assert(game.state.claps == 0, 'too loud')");
    save(&device, "scripts/rules.lua", &picky);
    host.sees("too loud");
    host.sees("Claps 1");
    host.press("Restart with the new version");
    host.watch(|frame| (shows(frame, "Claps 0") && !shows(frame, "too loud")).then_some(()));
}

#[test]
fn each_match_is_recorded_apart_and_a_replay_can_be_paused_and_moved() {
    let device = device("Clapping");
    let record = Some(device.path().join("clap.replay"));
    let host = Player::start(Config { start_at: Some(1), record, ..config(device.path()) });
    for claps in 0..2 {
        host.press("Host Game");
        host.hears(|event| is_at_tick(event, 20));
        (0..claps).for_each(|_| drop(host.press("Clap")));
        host.sees(&format!("Claps {claps}"));
        host.hears(|event| is_at_tick(event, 90));
        host.press("Menu");
        host.press("Leave");
    }
    drop(host);

    let start = Start::Replay(device.path().join("clap-2.replay"));
    let viewer = Player::start(Config { start, ..config(device.path()) });
    viewer.sees("Claps 1");
    viewer.press("Play or pause");
    assert!(shows(&viewer.press("Skip back"), "Claps 0"));
    assert!(shows(&viewer.press("Skip on"), "Claps 1"));
}

#[test]
fn the_host_can_rewind_the_match_from_the_overlay() {
    let device = device("Clapping");
    let host = Player::start(Config { start_at: Some(1), ..hosting(&device) });
    host.hears(|event| is_at_tick(event, 70));
    host.press("Clap");
    host.sees("Claps 1");
    let f1 = kumpu_frame::Event::Button { name: "f1".into(), down: true };
    host.frame(Input { events: vec![f1], ..Input::default() });
    host.press("5 s");
    host.sees("Claps 0");
}

#[test]
fn the_multicast_lock_is_held_only_while_hosting_or_finding() {
    let (device, lock) = (device("Clapping"), Arc::new(()));
    let weak = Arc::downgrade(&lock);
    let while_discovering: Option<Arc<Hold>> = Some(Arc::new(move || Box::new(weak.upgrade())));
    let player = Player::start(Config { while_discovering, ..config(device.path()) });
    let is_held = |held| player.watch(|_| (held == (Arc::strong_count(&lock) > 1)).then_some(()));
    for button in ["Host Game", "Find Game"] {
        is_held(false);
        player.press(button);
        is_held(true);
        player.press("Back");
    }
    is_held(false);
}

#[test]
fn a_pack_in_memory_is_played() {
    let device = device("Packed");
    let config = hosting(&device);
    let archive = Some(config.game.load().unwrap().to_archive().into());
    Player::start(Config { game: Game { archive, ..Game::default() }, ..config }).sees("Packed");
}

#[test]
fn closing_the_window_ends_the_program() {
    let device = device("Clapping");
    let host = Player::start(hosting(&device));
    assert!(!host.frame(Input::default()).quit);
    assert!(host.frame(Input { events: vec![kumpu_frame::Event::Close], ..Input::default() }).quit);
    assert!(host.frame(Input::default()).quit);
}

#[test]
fn rules_and_views_can_require_a_module_of_the_embedding_program() {
    let device = device("Embedded");
    save(&device, "scripts/rules.lua", "return { state = { word = require('word') } }");
    let view = "return { ui = function(game) return game.state.word .. require('word') end }";
    save(&device, "scripts/view.lua", view);
    let module = Module { name: "word".into(), open: Arc::new(|lua: &Lua| "bon".into_lua(lua)) };
    let scripts = Options { modules: vec![module], ..Options::default() };
    Player::start(Config { scripts, start_at: Some(1), ..hosting(&device) }).sees("bonbon");
}

#[test]
fn a_phrase_reaches_every_screen_until_the_host_mutes_its_sender() {
    let device = device("Clapping");
    let host = Player::start(hosting(&device));
    let start = Start::Join(Place::Addresses(vec![host.listening().1]));
    let guest = Player::start(Config { start, name: Some("Aino".into()), ..config(device.path()) });
    guest.press("Chat");
    guest.press("Hello!");
    host.sees("Hello!");
    let said =
        |event| if let Event::Chat { name, text, .. } = event { Some([name, text]) } else { None };
    assert_eq!(host.hears(said), ["Aino", "Hello!"]);
    assert_eq!(guest.hears(said), ["Aino", "Hello!"]);
    host.press("Mute Aino");
    guest.press("Chat");
    guest.sees("Your chat has been turned off");
}
