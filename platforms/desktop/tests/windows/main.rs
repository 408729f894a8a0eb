//! Real windows, worked as a player works them. Each has a display and a network namespace of its
//! own. Pictures of every screen are left in `tmp/screenshots` of cargo's target folder.
#![cfg(target_os = "linux")]

mod desk;
#[path = "../support/display.rs"]
mod display;
mod hill;
#[allow(dead_code)]
#[path = "../support/namespace.rs"]
mod namespace;
#[allow(dead_code)]
#[path = "../support/process.rs"]
mod process;

use serde_json::Value;

use desk::{Desk, label};
use hill::Hill;
use namespace::Namespace;
use process::Process;

const KUMPU: &str = env!("CARGO_BIN_EXE_kumpu");

const GUEST: &str = "Aino";

/// Waits until the match, as this window has it from the host, is as wanted.
#[track_caller]
fn state(desk: &mut Desk, wanted: impl Fn(&Value) -> bool) -> Value {
    desk.kumpu.next_where("state", wanted)
}

fn guest_field<'a>(state: &'a Value, field: &str) -> &'a Value {
    let guest = state["players"].as_array().unwrap().iter().find(|player| player["name"] == GUEST);
    &guest.expect("the guest is in the match")["fields"][field]
}

fn meet(host: &mut Desk, guest: &mut Desk) {
    host.look("1-menu");
    host.click("Host Game");
    let code = host.kumpu.next("listening")["code"].clone();

    guest.click("entry");
    guest.xdotool(&format!("key End key --repeat 20 BackSpace type {GUEST}"));
    guest.see(GUEST);
    guest.click("Find Game");
    guest.see("1/8");
    guest.look("2-find");
    guest.xdotool("key Escape");

    guest.click("Join Game");
    for icon in code.as_array().unwrap().iter().map(|icon| icon.as_str().unwrap()) {
        host.see(icon);
        guest.click(icon);
    }
    guest.look("3-join");
    guest.click("Connect");
    guest.see("Get it");
    guest.look("4-download");
    guest.click("Get it");

    host.kumpu.next_where("joined", |event| event["name"] == GUEST);
    for desk in [host, guest] {
        desk.see("Players 2/8");
        desk.look("5-lobby");
    }
}

fn swipe_and_blast(host: &mut Desk, guest: &mut Desk) {
    let before = state(host, |state| state["state"]["phase"] == "playing");
    let z = |state: &Value| guest_field(state, "place")[2].as_f64().unwrap();
    // With no pause between them, these all fall in one frame. Down the screen is -Z.
    guest.xdotool("mousemove 300 120 mousedown 1 mousemove 300 170 mousemove 300 220 mouseup 1");
    let moved = state(host, |state| z(state) < z(&before) - 1.0);
    assert!(guest_field(&moved, "place")[0].as_f64().unwrap().abs() < 0.1, "it went straight");

    guest.click("Blast");
    let ready_at = |state: &Value| guest_field(state, "blast_at").as_f64().unwrap();
    state(host, |state| ready_at(state) > ready_at(&before));
    guest.look("7-playing");
}

#[test]
fn two_players_meet_by_icon_code_and_finish_a_match_whose_rules_are_edited_as_they_play() {
    let here = Namespace::new();
    let there = here.neighbour();
    here.cable("lan", "192.168.7.20/24", &there, "192.168.7.31/24");
    // Nothing ends by itself, so that a slow machine misses no screen.
    let mut game = Hill::copy();
    game.set(&[("COUNTDOWN", "1000"), ("TARGET", "1000")]);
    let mut host = Desk::open("host", &here, Some(game.path()));
    let mut guest = Desk::open("guest", &there, None);

    meet(&mut host, &mut guest);
    host.click("Start");
    guest.see("Blast");
    guest.look("6-instructions");
    game.set(&[("COUNTDOWN", "0")]);
    state(&mut guest, |state| state["state"]["phase"] == "playing");
    swipe_and_blast(&mut host, &mut guest);
    assert_eq!([&host, &guest].map(|desk| desk.kumpu.all("script_error").len()), [0, 0]);

    game.set(&[("TARGET", "= oops")]);
    let error = host.kumpu.next("script_error");
    let place = format!("scripts/rules.lua:{}", error["line"]);
    host.wait_for(&place, |widget| label(widget).contains(&place));
    host.look("8-broken-save");

    game.set(&[("TARGET", "2"), ("ZONE_RADIUS", "30")]);
    let [ours, theirs] = [&mut host, &mut guest].map(|desk| {
        desk.kumpu.next_where("state", |state| state["state"]["phase"] == "results")["state"]
            .clone()
    });
    assert_eq!(ours["target"].as_f64(), Some(2.0));
    assert!(!ours["winner"].is_null() && ours["winner"] == theirs["winner"]);
    for desk in [&host, &guest] {
        desk.wait_for("Play again", |it| {
            label(it).ends_with("Play again") && it["enabled"] == true
        });
        desk.look("9-results");
    }

    guest.click("Exit");
    host.kumpu.next_where("left", |event| event["name"] == GUEST);
    guest.see("Host Game");
    host.click("Play again");
    state(&mut host, |state| state["state"]["winner"].is_null());
    for desk in [&mut host, &mut guest] {
        desk.kumpu.stop();
    }
}

#[test]
fn with_no_display_the_error_says_so_and_names_the_way_out() {
    let (machine, folder) = (Namespace::new(), tempfile::tempdir().unwrap());
    let mut command = machine.command(KUMPU);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").current_dir(folder.path());
    let message = Process::spawn(command.args(["play", "--data-dir", "data"])).fails();
    assert!(message.contains("no display") && message.contains("--headless"), "{message}");
}
