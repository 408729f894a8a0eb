//! Finding a room, and keeping a seat in it.

use kumpu_app::{Config, Start};
use kumpu_net::code::RoomCode;
use kumpu_sync::Ending;
use kumpu_sync::rooms::NEW;

use crate::game::{COUNTER, Pack};
use crate::player::{Device, join, next_where, start};
use crate::support::{Server, text};

#[test]
fn quick_join_fills_a_room_before_it_opens_another_and_empty_rooms_close() {
    let pack = Pack::new("max_players = 2", COUNTER);
    let mut server = Server::new(&pack, "");
    let [(aino, first), (bo, same), (cai, second)] =
        ["Aino", "Bo", "Cai"].map(|it| server.seat(it, ""));
    assert_eq!(first, same);
    assert_ne!(first, second);
    aino.sees(|state| state["players"].as_array().unwrap().len() == 2);
    assert_eq!(cai.sees(|_| true)["players"].as_array().unwrap().len(), 1);

    drop((aino, bo));
    assert_eq!(server.next("room_closed")["room"], first);
    assert_eq!(server.all("left").len(), 2);
    assert_eq!(server.codes(), [second]);
    cai.plays_on();
}

#[test]
fn a_room_is_listed_and_entered_by_its_code() {
    let pack = Pack::new("max_players = 2\nmax_spectators = 0", COUNTER);
    let mut server = Server::new(&pack, "");
    assert!(server.list().is_empty());
    let (_aino, first) = server.seat("Aino", "");
    let (bo, second) = server.seat("Bo", NEW);
    assert_ne!(first, second);
    let (_cai, entered) = server.seat("Cai", &second);
    assert_eq!(entered, second);
    bo.plays_on();

    let list = server.list().into_iter().map(|it| (it.code, it.game, it.players, it.max_players));
    let listed = |code: &String, players| (code.clone(), "Counter".to_owned(), players, 2);
    assert_eq!(list.collect::<Vec<_>>(), [listed(&first, 1), listed(&second, 2)]);

    join("Dan", server.address, &second).hears(Ending::Full);
    join("Eve", server.address, &RoomCode::new(7).to_string()).hears(Ending::NoSuchRoom);
}

#[test]
fn a_match_waits_for_min_players_or_for_start() {
    let pack = Pack::new("min_players = 2", COUNTER);
    for (options, wanted) in [("", 2), ("--start 3", 3)] {
        let mut server = Server::new(&pack, options);
        let names = ["Aino", "Bo", "Cai"].into_iter().take(wanted);
        let players: Vec<_> = names.map(|name| server.seat(name, "").0).collect();
        assert!(server.all("started").is_empty());
        server.next("started");
        assert_eq!(players[0].sees(|_| true)["players"].as_array().unwrap().len(), wanted);
    }
}

#[test]
fn quick_join_after_a_crash_leads_back_to_the_same_seat() {
    let pack = Pack::new("max_players = 2", COUNTER);
    let mut server = Server::new(&pack, "");
    let (_aino, full) = server.seat("Aino", "");
    let device = Device::new("Bo");
    let before = device.join(server.address, "");
    let seat = before.is(|bo| bo["fields"]["visits"] == 1);
    // Anybody else would now be put here.
    let (_cai, spacious) = server.seat("Cai", "");
    assert_ne!(full, spacious);

    let device = device.twin();
    let after = device.join(server.address, "");
    assert_eq!(after.is(|_| true), seat);
    assert_eq!(after.sees(|_| true)["players"][0]["name"], "Aino");
}

#[test]
fn saved_data_follows_a_player_through_rooms_and_restarts() {
    let (pack, data) = (Pack::new("", COUNTER), tempfile::tempdir().unwrap());
    let (mut server, device) = (Server::with_data(&pack.path, &data, ""), Device::new("Aino"));
    let visit = |server: &Server, visits: u32| {
        let player = device.join(server.address, "");
        let fields = &player.is(|aino| aino["fields"]["visits"] != 0)["fields"];
        assert_eq!(
            (&fields["visits"], &fields["goodbyes"]),
            (&visits.into(), &(visits - 1).into())
        );
        player
    };
    drop(visit(&server, 1));
    server.next("room_closed");

    // The server ends under this one, and the rules still get to save their goodbye.
    let player = visit(&server, 2);
    server.signal("TERM");
    server.next("draining");
    drop(player);
    server.summary();
    let mut server = Server::with_data(&pack.path, &data, "--drain 0");
    let player = visit(&server, 3);
    server.stop();
    drop(player);
    visit(&Server::with_data(&pack.path, &data, ""), 4);
}

#[test]
fn a_neighbour_finds_the_server() {
    let (pack, data) = (Pack::new("", COUNTER), tempfile::tempdir().unwrap());
    let server = Server::new(&pack, "");
    let config = Config {
        start: Start::Find,
        headless: true,
        bind: Some(server.address.ip()),
        data_dir: Some(data.path().into()),
        ..Config::default()
    };
    let (_seeker, events) = start(config);
    let found = next_where(&events, "found", |it| it["address"] == server.address.to_string());
    assert_eq!(found["game"], "Counter");
}

#[test]
fn a_script_that_loops_in_one_room_stops_no_other() {
    let trap = "function rules.join(game, player)\n  while player.name == 'Loop' do end";
    let pack = Pack::new("", &COUNTER.replace("function rules.join(game, player)", trap));
    let mut server = Server::new(&pack, "");
    let (aino, _) = server.seat("Aino", "");
    let (_looper, room) = server.seat("Loop", NEW);
    let error = server.next("script_error");
    assert_eq!((text(&error["room"]), text(&error["file"])), (room, "scripts/rules.lua".into()));
    aino.plays_on();
    server.seat("Bo", NEW).0.is(|bo| bo["fields"]["visits"] == 1);
}
