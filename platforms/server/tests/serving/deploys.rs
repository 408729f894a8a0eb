//! Replacing the pack under a running server.

use std::fs;

use kumpu_sync::rooms::NEW;

use crate::game::{COUNTER, Pack, counter, folder, version};
use crate::support::{Server, number, text};

#[test]
fn a_new_pack_file_reloads_every_room_and_the_matches_go_on() {
    let pack = Pack::new("", COUNTER);
    let mut server = Server::new(&pack, "");
    let players = ["Aino", "Bo"].map(|name| server.seat(name, NEW).0);
    players.iter().for_each(|player| drop(player.sees(|state| state["state"]["step"] == 1)));

    let new = pack.replace(&counter(5));
    let rooms = [(); 2].map(|()| server.next_where("reloaded", |it| it["version"] == new));
    assert_ne!(rooms[0]["room"], rooms[1]["room"]);
    for player in &players {
        let state = player.sees(|state| state["state"]["step"] == 5);
        assert_eq!(state["state"]["ticks"], state["tick"], "the match began anew");
    }
    let (late, _) = server.seat("Cai", NEW);
    assert_eq!(late.sees(|_| true)["state"]["step"], 5);
}

#[test]
fn a_broken_pack_harms_nothing() {
    let pack = Pack::new("", COUNTER);
    let mut server = Server::new(&pack, "");
    let (aino, _) = server.seat("Aino", "");
    let whole = pack.with(&counter(2)).to_archive();
    for (bytes, cause) in [
        (pack.with("return {").to_archive(), "scripts/rules.lua:1"),
        (pack.with(&counter(2).replace("state.step =", "state.setp =")).to_archive(), "setp"),
        (pack.with(&counter(2).replace("player.saved:get", "gone")).to_archive(), "nil"),
        (version("name = 'Other'", COUNTER).to_archive(), "\"Other\""),
        (whole[..whole.len() / 2].to_vec(), "damaged"),
    ] {
        kumpu_pack::write_atomically(&pack.path, &bytes).unwrap();
        let reason = text(&server.next("deploy_refused")["reason"]);
        assert!(reason.contains(cause), "{reason}");
    }
    assert!(server.all("reloaded").is_empty());
    aino.plays_on();
    assert_eq!(server.seat("Bo", NEW).0.sees(|_| true)["state"]["step"], 1);

    fs::remove_file(&pack.path).unwrap();
    fs::write(&pack.path, whole).unwrap();
    aino.sees(|state| state["state"]["step"] == 2);
}

#[test]
fn a_room_that_cannot_switch_plays_on_and_gets_no_newcomers() {
    let pack = Pack::new("", COUNTER);
    let mut server = Server::new(&pack, "");
    let (aino, old) = server.seat("Aino", "");
    aino.plays_on();
    pack.replace(
        &counter(2).replace("return rules", "function rules.reload() error('no') end return rules"),
    );
    assert_eq!(server.next("script_error")["room"], old);
    aino.plays_on();
    assert_eq!(aino.sees(|_| true)["state"]["step"], 1);
    let (bo, new) = server.seat("Bo", "");
    assert_ne!(new, old);
    assert_eq!(bo.sees(|_| true)["state"]["step"], 2);
}

#[test]
fn a_server_starts_with_the_pack_that_it_is_given_even_one_that_it_has_run_before() {
    let (pack, data) = (Pack::new("", COUNTER), tempfile::tempdir().unwrap());
    for step in [1, 2, 1] {
        pack.replace(&counter(step));
        let mut server = Server::with_data(&pack.path, &data, "--bots 1 --state-every 1");
        assert_eq!(number(&server.next("state")["state"]["step"]), f64::from(step));
    }
}

#[test]
fn a_folder_is_reloaded_as_it_is_saved() {
    let game = folder(&[("game.toml", "name = 'Counter'"), ("scripts/rules.lua", COUNTER)]);
    let data = tempfile::tempdir().unwrap();
    let mut server = Server::with_data(game.path(), &data, "--bots 1 --state-every 6");
    server.next("state");
    fs::write(game.path().join("scripts/rules.lua"), counter(3)).unwrap();
    server.next_where("state", |it| it["state"]["step"] == 3);
}
