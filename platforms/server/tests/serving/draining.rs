//! SIGTERM.

use std::thread::sleep;
use std::time::Duration;

use kumpu_sync::Ending;
use kumpu_sync::rooms::NEW;

use crate::game::{COUNTER, Pack};
use crate::player::{Device, join};
use crate::support::Server;

#[test]
fn matches_go_on_and_only_their_own_players_get_in() {
    let pack = Pack::new("min_players = 2", COUNTER);
    let mut server = Server::new(&pack, "--drain 600");
    let (aino, playing) = server.seat("Aino", "");
    let device = Device::new("Bo");
    let bo = device.join(server.address, "");
    let seat = bo.is(|bo| bo["fields"]["visits"] == 1);
    let (waiting, _) = server.seat("Cai", NEW);

    server.signal("TERM");
    waiting.hears(Ending::Closing);
    for room in ["", NEW, &playing] {
        join("Dan", server.address, room).hears(Ending::Closing);
    }
    assert!(server.list().is_empty());
    let twin = device.twin();
    let back = twin.join(server.address, "");
    assert_eq!(back.is(|_| true), seat);
    aino.plays_on();

    drop((aino, bo, back));
    server.summary();
}

#[test]
fn matches_end_when_their_time_is_up() {
    let pack = Pack::new("", COUNTER);
    let mut server = Server::new(&pack, "--drain 1");
    let (aino, _) = server.seat("Aino", "");
    aino.plays_on();
    server.stop();
    aino.hears(Ending::Closing);
}

#[test]
fn a_second_signal_ends_the_matches_at_once() {
    let pack = Pack::new("", COUNTER);
    let mut server = Server::new(&pack, "--drain 600");
    let (aino, _) = server.seat("Aino", "");
    aino.plays_on();
    server.signal("TERM");
    server.next("draining");
    // One that comes sooner is taken for an echo of the first.
    sleep(Duration::from_millis(1100));
    server.stop();
    aino.hears(Ending::Closing);
}
