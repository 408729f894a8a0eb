//! The options and events of `host` and `join`.

use std::net::UdpSocket;

use serde_json::json;

use crate::device::{Device, players_are, presses, step_is};
use crate::process::Process;

#[test]
fn a_host_prints_its_state_at_each_multiple_and_ends_with_a_summary() {
    let device = Device::with_counter();
    let (mut host, _) = device.host("--name Host --bots 1");
    let state = host.next_where("state", |state| state["tick"] == 30);
    assert_eq!(
        state["state"],
        json!({ "step": 1, "ticks": 30, "wind": [1, 2, 3], "leader": null })
    );
    assert_eq!(state["entities"], 2);
    assert_eq!(state["players"][0]["name"], "Host");
    assert!(state["players"][1]["fields"]["ball"].is_u64());
    assert!(presses(&state, "Host") > 0 && presses(&state, "Robot") > 0, "bot.lua plays both");

    let summary = host.stop();
    assert!(summary["ticks"].as_u64().unwrap() >= 30);
    let time = |percentile: &str| summary["tick_ms"][percentile].as_f64().unwrap();
    assert!(0.0 < time("p50") && time("p50") <= time("p99"));
    let ticks = host.all("state").into_iter().map(|state| state["tick"].as_u64().unwrap());
    assert!(ticks.filter(|&tick| tick > 0).zip(1..).all(|(tick, count)| tick == count * 10));
    let [print] = host.all("print")[..] else { panic!("{:?}", host.all("print")) };
    assert_eq!((&print["text"], &print["file"]), (&json!("ready\t1"), &json!("scripts/rules.lua")));
    assert!(print["line"].as_u64() > Some(0));
    assert_eq!(host.events[0]["code"].as_array().unwrap().len(), 4);
}

#[test]
fn a_late_guest_plays_over_a_bad_link_and_its_leaving_is_seen() {
    let (ours, theirs) = (Device::with_counter(), Device::with_counter());
    let (mut host, address) = ours.host("");
    host.next("state");
    let mut guest = theirs.join(&address, "--name Late --lag 150 --jitter 30 --loss 10");
    let joined = host.next_where("joined", |joined| joined["name"] == "Late");
    let seen = guest.next_where("state", |state| presses(state, "Late") > 10);
    assert_eq!(seen["state"]["ticks"], seen["tick"], "a guest prints what the host sent");

    let summary = guest.stop();
    for total in ["snapshots", "bytes_sent", "bytes_received"] {
        assert!(summary[total].as_u64().unwrap() > 0, "{total}");
    }
    assert_eq!(host.next("left")["player"], joined["player"]);
    host.next_where("state", players_are(1));
}

#[test]
fn a_match_starts_when_enough_are_seated_and_a_guest_may_bring_bots() {
    let device = Device::with_counter();
    let (mut host, address) = device.host("--start 3");
    let _guest = device.join(&address, "--bots 1");
    assert!(players_are(3)(&host.next("state")));
}

#[test]
fn seconds_ctrl_c_sigterm_and_a_closed_input_each_end_cleanly() {
    let device = Device::with_counter();
    device.host("--seconds 0.2").0.summary();
    for signal in ["INT", "TERM"] {
        let (mut host, _) = device.host("");
        host.signal(signal);
        host.summary();
    }
    let (mut host, _) = device.host("--end-with-stdin");
    host.close_input();
    host.summary();
}

#[test]
fn a_killed_guest_costs_the_others_nothing() {
    let device = Device::with_counter();
    let (mut host, address) = device.host("");
    let (mut killed, mut other) =
        (device.join(&address, ""), device.join(&address, "--name Other"));
    killed.next_where("state", players_are(3));
    drop(killed);
    let before = presses(&other.next("state"), "Other");
    other.next_where("state", |state| presses(state, "Other") > before + 60);
    host.stop();
}

#[test]
fn a_host_that_was_put_to_sleep_goes_on_with_no_burst_of_ticks() {
    let device = Device::with_counter();
    let (mut host, _) = device.host("--seconds 4");
    host.next("state");
    host.signal("STOP");
    // The pause is what is being tested. A starved machine only makes the count smaller.
    std::thread::sleep(std::time::Duration::from_secs(2));
    host.signal("CONT");
    assert!(host.summary()["ticks"].as_u64().unwrap() < 3 * 60);
}

#[test]
fn all_that_is_lost_gives_no_answer_and_a_full_match_says_so() {
    let device = Device::with_counter();
    let (_host, address) = device.host("--bots 3");
    let mut deaf = device.join(&address, "--loss 100");
    assert!(device.join(&address, "").fails().contains("full"));
    assert!(deaf.fails().contains("answer"));
    assert_eq!(deaf.events.last().unwrap()["event"], "summary");
}

#[test]
fn a_port_that_was_asked_for_and_is_taken_is_a_clear_error() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let error = Device::with_counter().run(&format!("host --port {port}")).fails();
    assert!(error.contains(&format!("Port {port} is in use")), "{error}");
}

#[test]
fn bad_arguments_are_error_events_that_name_the_cause() {
    let device = Device::with_counter();
    for (arguments, cause) in [
        ("host --loss 101", "from 0 to 100"),
        ("host --seconds NaN", "--seconds"),
        ("host --state-every 0", "--state-every"),
        ("host --start 5", "max_players is 4"),
        ("host --bots 4", "max_players is 4"),
        ("host missing", "'missing'"),
        ("host scripts", "game.toml"),
        ("hots", "'hots'"),
        ("join sun-mon-star-key", "'mon'"),
        ("join 127.0.0.1", "HOST:PORT"),
        ("join [::1]:4000", "IPv6"),
    ] {
        let error = device.run(arguments).fails();
        assert!(error.contains(cause), "{arguments}: {error}");
    }
}

#[test]
fn rules_that_do_not_load_name_their_line() {
    let device = Device::with_counter();
    device.edit("scripts/rules.lua", "STEP = 1", "STEP = = 1");
    let mut host = device.run("host --port 0");
    assert!(host.fails().contains("scripts/rules.lua:2"));
}

#[test]
fn an_empty_folder_plays_the_built_in_game_and_guests_have_it_already() {
    let (ours, theirs) = (Device::bare(), Device::with_counter());
    let (mut host, address) = ours.host("");
    assert_eq!(host.events[0]["game"], "King of the Hill");
    theirs.join(&address, "").next_where("state", players_are(2));
    host.stop();
    assert!(host.all("script_error").is_empty());
    assert_eq!(ours.folder().read_dir().unwrap().count(), 0);
}

#[test]
fn a_scene_can_be_overridden_with_one_of_the_games_own() {
    let device = Device::bare();
    let entities = |options| device.host(options).0.next("state")["entities"].as_u64().unwrap();
    assert!(entities("--override-scene scenes/ball.rgs") < entities(""));
    let error = device.run("host --port 0 --override-scene scenes/hil.rgs").fails();
    assert!(error.contains("Did you mean 'scenes/hill.rgs'?"), "{error}");
}

#[test]
fn any_name_arrives_as_text_and_cannot_steer_a_terminal() {
    let device = Device::with_counter();
    let (mut host, address) = device.host("");
    let mut join = device.command(&format!("join {address} --state-every 10"));
    let mut guest = Process::spawn(join.args(["--name", "Äijä 王 🙂 <b>%s"]));
    guest.next_where("state", step_is(1));
    host.next_where("joined", |joined| joined["name"] == "Äijä 王 🙂 <b>%s");

    device.edit("scripts/rules.lua", "\"ready\"", "\"\\27[2J\"");
    let output = device.command("host --port 0 --seconds 1").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.starts_with("Hosting Counter at 127.0.0.1:"), "{text}");
    assert!(text.contains("[2J") && !text.contains('\u{1b}'), "{text}");
}
