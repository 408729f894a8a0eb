//! `--record` and `kumpu replay`.

use std::fs;

use serde_json::Value;

use crate::device::{Device, step_is};
use crate::process::Process;

fn replayed(device: &Device, file: &str) -> Process {
    let mut replay = device.run(&format!("replay {file} --state-every 10"));
    replay.summary();
    replay
}

fn last_tick(process: &Process) -> u64 {
    process.all("state").pop().map_or(0, |state| state["tick"].as_u64().unwrap())
}

#[test]
fn a_replay_shows_the_match_and_its_reloads_on_a_device_without_the_game() {
    let (ours, theirs, bare) = (Device::with_counter(), Device::with_counter(), Device::bare());
    let mut host = ours.run("host --port 0 --record host.replay --state-every 1");
    let address = host.next("listening")["address"].as_str().unwrap().to_owned();
    let mut guest = theirs.join(&address, "--record guest.replay --name Aino");
    guest.next_where("state", step_is(1));
    ours.edit("scripts/rules.lua", "STEP = 1", "STEP = 5");
    for _ in 0..3 {
        guest.next_where("state", step_is(5));
    }
    guest.stop();
    host.stop();

    for file in [ours.folder().join("host.replay"), theirs.folder().join("guest.replay")] {
        fs::copy(file, bare.folder().join("match.replay")).unwrap();
        let replay = replayed(&bare, "match.replay");
        let (states, truth) = (replay.all("state"), host.all("state"));
        assert!(step_is(1)(states[0]) && step_is(5)(states[states.len() - 1]));
        states.iter().for_each(|state| assert!(truth.contains(state), "{state}"));
        assert_eq!(replay.all("reloaded")[0]["version"], host.all("reloaded")[0]["version"]);
        assert!(replay.all("joined").iter().any(|joined| joined["name"] == "Aino"));
        assert_eq!(replay.events.last().unwrap()["bytes_sent"], 0);
    }
}

#[test]
fn a_replay_holds_only_what_its_recorder_could_see() {
    let device = Device::with_counter();
    let secret = "secret = kumpu.number({ default = 7, to = \"owner\" }), presses = 0";
    device.edit("scripts/rules.lua", "presses = 0", secret);
    let (mut host, address) = device.host("--start 2 --record host.replay");
    let mut guest = device.join(&address, "--record guest.replay");
    guest.next_where("state", |state| state["tick"].as_u64() > Some(20));
    guest.stop();
    host.stop();
    for (file, own) in [("host.replay", 0), ("guest.replay", 1)] {
        let replay = replayed(&device, file);
        let players = &replay.all("state")[0]["players"];
        assert_eq!(players[own]["fields"]["secret"], 7);
        assert_eq!(players[1 - own]["fields"]["secret"], Value::Null);
    }
}

#[test]
fn the_recording_of_a_killed_program_plays_even_if_it_is_cut_short() {
    let device = Device::with_counter();
    let (mut host, _) = device.host("--record whole.replay");
    host.next_where("state", |state| state["tick"] == 60);
    drop(host);
    assert!(last_tick(&replayed(&device, "whole.replay")) >= 50);
    let whole = fs::read(device.folder().join("whole.replay")).unwrap();
    device.write("cut.replay", &whole[..whole.len() - 3]);
    assert!(last_tick(&replayed(&device, "cut.replay")) >= 40);
}

#[test]
fn recording_overwrites_nothing_and_a_failed_start_leaves_nothing() {
    let device = Device::with_counter();
    let before = device.read("game.toml");
    assert!(device.run("host --port 0 --record game.toml").fails().contains("exists"));
    assert_eq!(device.read("game.toml"), before);
    assert!(device.run("host --port 0 --record no/such.replay").fails().contains("such.replay"));

    device.run("host --start 9 --record match.replay").fails();
    assert!(!device.folder().join("match.replay").exists());
}

#[test]
fn what_is_no_replay_is_a_clear_error() {
    let device = Device::with_counter();
    device.write("empty.replay", "");
    for file in ["game.toml", "empty.replay", "missing.replay", "scripts"] {
        let error = device.run(&format!("replay {file}")).fails();
        assert!(error.starts_with(file), "{error}");
    }
}
