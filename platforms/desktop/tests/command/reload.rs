//! Saving a file while the match runs.

use std::fs;
use std::io::Write;

use crate::device::{Device, RULES, files_under, step_is};
use crate::process::Process;

const PATH: &str = "scripts/rules.lua";

fn with_step(step: u32) -> String {
    RULES.replace("STEP = 1", &format!("STEP = {step}"))
}

/// A host with one guest, who has the same files and has agreed to no download.
fn playing(ours: &Device, theirs: &Device) -> (Process, Process) {
    let (host, address) = ours.host("");
    let mut guest = theirs.join(&address, "");
    guest.next_where("state", step_is(1));
    (host, guest)
}

#[test]
fn a_save_reaches_every_peer_with_the_match_intact() {
    let (ours, theirs) = (Device::with_counter(), Device::with_counter());
    let (mut host, mut guest) = playing(&ours, &theirs);
    ours.write(PATH, with_step(5));
    assert_eq!(host.next("reloaded")["version"], guest.next("reloaded")["version"]);
    for peer in [&mut host, &mut guest] {
        let state = peer.next_where("state", step_is(5));
        assert_eq!(state["state"]["ticks"], state["tick"]);
        assert_eq!(state["entities"], 2);
    }
    assert_eq!(theirs.read(PATH), RULES);
}

#[test]
fn each_way_of_saving_is_one_reload_and_leftovers_are_never_sent() {
    let (ours, theirs) = (Device::with_counter(), Device::with_counter());
    let (mut host, mut guest) = playing(&ours, &theirs);
    let place = ours.folder().join(PATH);
    for leftover in ["scripts/.rules.lua.swp", "scripts/rules.lua~", "notes.txt", ".env"] {
        ours.write(leftover, "private");
    }

    ours.write("scripts/rules.lua.tmp", with_step(2));
    fs::rename(place.with_extension("lua.tmp"), &place).unwrap();
    guest.next_where("state", step_is(2));

    let mut emptied = fs::File::create(&place).unwrap();
    for line in with_step(3).split_inclusive('\n') {
        emptied.write_all(line.as_bytes()).unwrap();
    }
    drop(emptied);
    guest.next_where("state", step_is(3));

    host.stop();
    assert_eq!(host.all("reloaded").len(), 2);
    assert!(host.all("script_error").is_empty());
    let kept = files_under(&theirs.data().join("downloads"));
    assert!(kept.iter().all(|file| fs::read(file).unwrap() != b"private"));
}

#[test]
fn a_broken_save_is_reported_once_and_the_match_goes_on() {
    let (ours, theirs) = (Device::with_counter(), Device::with_counter());
    let (mut host, mut guest) = playing(&ours, &theirs);
    let misspelt = with_step(7).replace("game.state.step =", "game.state.stpe =");
    let manifest = ours.read("game.toml");
    let saves = [
        (PATH, RULES.replace("STEP = 1", "STEP = = 1"), 2, RULES),
        (PATH, misspelt, 16, RULES),
        ("scripts/view.lua", "\n\nreturn {{".into(), 3, "return {}"),
        ("game.toml", "name = \"Counter\"\nmax_players = \n".into(), 2, &manifest),
    ];
    for (path, broken, line, mended) in &saves {
        ours.write(path, broken);
        let error = host.next("script_error");
        assert_eq!(error["file"], *path);
        // Only `check` and `test` promise the line of a bad write.
        assert!(error["line"] == *line || error["message"].as_str().unwrap().contains("stpe"));
        let later = host.next("state");
        assert!(step_is(1)(&later));
        guest.next_where("state", |state| state["tick"].as_u64() > later["tick"].as_u64());
        ours.write(path, mended);
    }
    ours.write(PATH, with_step(9));
    guest.next_where("state", step_is(9));
    host.stop();
    assert_eq!(host.all("script_error").len(), saves.len());
}

#[test]
fn a_late_joiner_with_old_files_runs_the_edited_rules_and_keeps_its_own() {
    let (ours, theirs) = (Device::with_counter(), Device::with_counter());
    let (mut host, address) = ours.host("");
    ours.write("scripts/step.lua", "return 5");
    ours.edit(PATH, "STEP = 1", "STEP = require(\"step\")");
    host.next_where("state", step_is(5));

    let before = files_under(&theirs.folder());
    assert!(step_is(5)(&theirs.join(&address, "--download").next("state")));
    assert_eq!(theirs.read(PATH), RULES);
    assert_eq!(files_under(&theirs.folder()), before);
}
