//! Each limit, at its value, one over and ten times over.

use kumpu_sync::Ending;
use serde_json::json;

use crate::game::{COUNTER, Pack};
use crate::support::{Server, number, swarm};

/// With these options the server has space for four of the guests that ask for `room`.
fn only_four_get_in(server_options: &str, room: &str) {
    let pack = Pack::new("max_players = 2", COUNTER);
    let mut server = Server::new(&pack, server_options);
    for players in [4, 5, 40] {
        let mut swarm = swarm(server.address, &format!("--players {players} {room}"));
        let placed = |it: &serde_json::Value| number(&it["joined"]) + number(&it["refused"]);
        let seen = swarm.next_where("swarm", |it| placed(it) == f64::from(players));
        assert_eq!((&seen["seated"], &seen["lost"]), (&4.into(), &0.into()), "{seen}");
        if players > 4 {
            assert_eq!(seen["endings"], json!({ Ending::Full.to_string(): players - 4 }));
        }
        swarm.stop();
        // What they took is free again once they have gone.
        server.next("room_closed");
        while server.all("room_closed").len() < server.all("room_opened").len() {
            server.next("room_closed");
        }
    }
}

#[test]
fn rooms_are_limited() {
    only_four_get_in("--max-rooms 2", "");
}

#[test]
fn players_are_limited() {
    only_four_get_in("--max-players 4", "");
}

#[test]
fn the_rooms_that_one_address_opens_are_limited() {
    only_four_get_in("--rooms-per-address 4", "--room new");
}

#[test]
fn the_connections_from_one_address_are_limited() {
    only_four_get_in("--players-per-address 4", "");
}
