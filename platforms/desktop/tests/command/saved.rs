//! Saved data on a player's own host.

use std::fs;

use crate::device::{Device, files_under, players_are};
use crate::process::Process;

/// Prints how many matches have begun, and how many times each player has left one.
const RULES: &str = r#"local rules = { state = { ticks = 0 } }
function rules.start(game) game.saved:add("matches", 1, "tell") end
function rules.join(game, player) player.saved:get("goodbyes", "greet") end
function rules.leave(game, player) player.saved:add("goodbyes", 1) end
function rules.tell(game, count) print("matches", count) end
function rules.greet(game, player, count) print("goodbyes", count or 0) end
return rules"#;

fn device() -> Device {
    let device = Device::with_counter();
    device.write("scripts/rules.lua", RULES);
    device.write("scripts/bot.lua", "return {}");
    device
}

fn count(peer: &mut Process, what: &str) -> u64 {
    let print = peer.next_where("print", |it| it["text"].as_str().unwrap().starts_with(what));
    print["text"].as_str().unwrap()[what.len()..].trim().parse().unwrap()
}

fn matches(device: &Device, options: &str) -> u64 {
    count(&mut device.host(options).0, "matches")
}

fn has_store(device: &Device) -> bool {
    files_under(&device.data()).iter().any(|file| file.ends_with("saved.sqlite"))
}

#[test]
fn a_game_that_saves_nothing_makes_no_store() {
    let device = Device::with_counter();
    device.host("--seconds 0.3").0.summary();
    assert!(!has_store(&device));
}

#[test]
fn what_the_rules_save_as_the_host_quits_is_there_next_time() {
    let device = device();
    for goodbyes in 0..3 {
        let (mut host, _) = device.host("");
        assert_eq!(count(&mut host, "goodbyes"), goodbyes);
        host.stop();
    }
    assert!(has_store(&device));
}

#[test]
fn every_write_that_was_reported_done_survives_a_kill() {
    let device = device();
    let busy = "function rules.tick(game) game.saved:add('matches', 1, 'tell') end\nreturn rules";
    device.edit("scripts/rules.lua", "return rules", busy);
    let mut done = 0;
    for round in 0..5 {
        let (mut host, _) = device.host("");
        assert!(count(&mut host, "matches") > done);
        (0..round * 7).for_each(|_| drop(host.next("print")));
        host.signal("KILL");
        host.finish();
        let prints = host.all("print").into_iter().map(|print| print["text"].as_str().unwrap());
        done = prints.filter_map(|it| it.strip_prefix("matches\t")?.parse().ok()).max().unwrap();
    }
}

#[test]
fn another_game_of_the_same_name_has_data_of_its_own() {
    let device = device();
    assert_eq!([matches(&device, ""), matches(&device, "")], [1, 2]);
    device.run("pack --out ../stranger.kumpu").succeeds();
    assert_eq!(matches(&device, "../stranger.kumpu"), 1);
    device.write("scripts/edit.lua", "return {}");
    assert_eq!(matches(&device, ""), 3);
}

#[test]
fn an_inherited_game_reaches_the_data_of_ours_only_if_it_has_the_very_same_files() {
    let ours = device();
    let asks = "function rules.tick(game) game.saved:get('matches', 'peek') end\n\
                function rules.peek(game, n) if #game.players == 1 then print('found', n or 0) end end\n\
                return rules";
    ours.edit("scripts/rules.lua", "return rules", asks);
    for store in ["", "--store ../named.sqlite"] {
        assert_eq!([(); 3].map(|()| matches(&ours, store)), [1, 2, 3]);
        for (more, found) in [("", 3), ("-- a thief", 0)] {
            let theirs = device();
            theirs.write("scripts/rules.lua", ours.read("scripts/rules.lua") + more);
            let (mut host, address) = theirs.host("");
            let mut heir = ours.join(&address, &format!("--download {store}"));
            let seated = heir.next_where("state", players_are(2))["tick"].as_u64().unwrap();
            heir.next_where("state", |state| state["tick"].as_u64() > Some(seated + 30));
            host.stop();
            heir.next("host_changed");
            assert_eq!(count(&mut heir, "found"), found, "{store} {more}");
        }
    }
}

#[test]
fn a_named_store_follows_a_game_that_moves_and_a_bad_one_is_told_at_once() {
    let (device, moved) = (device(), device());
    let store = format!("--store {}", device.data().with_file_name("named.sqlite").display());
    assert_eq!([matches(&device, &store), matches(&moved, &store)], [1, 2]);
    assert!(!has_store(&device));

    let before = device.read("game.toml");
    assert!(device.run("host --port 0 --store game.toml").fails().contains("game.toml"));
    assert_eq!(device.read("game.toml"), before);
}

#[test]
fn a_damaged_store_is_left_alone_and_the_match_goes_on() {
    let (device, damage) = (device(), "this was never a database, and it is not empty either");
    fs::create_dir(device.data()).unwrap();
    fs::write(device.data().join("saved.sqlite"), damage).unwrap();
    let (mut host, _) = device.host("");
    assert!(host.next("script_error")["message"].as_str().unwrap().contains("saved.sqlite"));
    host.next("state");
    assert!(host.all("print").is_empty(), "a failure was taken for an empty record");
    assert_eq!(fs::read_to_string(device.data().join("saved.sqlite")).unwrap(), damage);
}
