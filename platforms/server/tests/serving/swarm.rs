//! The load test.

use std::net::{Ipv4Addr, UdpSocket};

use kumpu_app::{Config, Game, Start};
use kumpu_sync::Ending;
use serde_json::Value;

use crate::game::{COUNTER, Pack, counter};
use crate::player::{next_where, start};
use crate::support::{Server, number, swarm, text};

fn all_have_moved(state: &Value, count: usize) -> bool {
    let players = state["players"].as_array().unwrap();
    players.iter().filter(|player| number(&player["fields"]["moves"]) > 0.0).count() == count
}

#[test]
fn a_swarm_fills_rooms_gives_input_and_reports_what_it_saw() {
    let pack = Pack::new("max_players = 20", COUNTER);
    let mut server = Server::new(&pack, "--state-every 30");
    let mut swarm = swarm(server.address, "--players 100 --seconds 600");
    swarm.next_where("swarm", |it| it["seated"] == 100);
    server.next_where("state", |state| all_have_moved(state, 20));
    pack.replace(&counter(2));
    server.next_where("state", |state| state["state"]["step"] == 2);
    swarm.next("swarm");

    let summary = swarm.stop();
    let last = swarm.all("swarm").pop().unwrap().clone();
    assert_eq!(last["last"], true);
    let counts =
        ["joined", "seated", "waiting", "refused", "lost", "undecoded"].map(|it| number(&last[it]));
    assert_eq!(counts, [100.0, 100.0, 0.0, 0.0, 0.0, 0.0], "{last}");
    assert!((1.0..40.0).contains(&number(&last["snapshots_per_second"])), "{last}");
    assert!(number(&last["longest_gap_ms"]) >= 30.0 && number(&last["rtt_ms"]["p99"]) > 0.0);

    // Every guest has said goodbye, so no seat is being kept.
    (0..5).for_each(|_| drop(server.next("room_closed")));
    let served = server.stop();
    assert_eq!((server.all("room_opened").len(), server.all("left").len()), (5, 100));
    assert!(number(&summary["snapshots"]) <= number(&served["snapshots"]));
    assert!(number(&summary["bytes_received"]) <= number(&served["bytes_sent"]));
}

#[test]
fn a_swarm_plays_at_a_players_own_host_and_counts_those_it_loses() {
    let (pack, data) =
        (Pack::new("max_players = 5\nmax_spectators = 0", COUNTER), tempfile::tempdir().unwrap());
    let config = Config {
        start: Start::Host,
        game: Game { path: Some(pack.path.clone()), ..Game::default() },
        headless: true,
        bind: Some(Ipv4Addr::LOCALHOST.into()),
        port: Some(0),
        data_dir: Some(data.path().into()),
        ..Config::default()
    };
    let (host, events) = start(config);
    let address = text(&next_where(&events, "listening", |_| true)["address"]).parse().unwrap();
    let mut swarm = swarm(address, "--players 6 --seconds 600");
    swarm.next_where("swarm", |it| it["seated"] == 4 && it["refused"] == 2);

    drop(host);
    swarm.summary();
    let last = swarm.all("swarm").pop().unwrap();
    assert_eq!((&last["lost"], &last["endings"][Ending::Full.to_string()]), (&4.into(), &2.into()));
}

#[test]
fn a_swarm_that_nobody_answers_ends_on_time_and_fails() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut swarm = swarm(silent.local_addr().unwrap(), "--players 50 --seconds 1");
    let message = swarm.fails();
    let last = swarm.all("swarm").pop().unwrap();
    assert_eq!(number(&last["waiting"]) + number(&last["refused"]), 50.0);
    assert!(message.starts_with("No guest got a seat"), "{message}");
}
