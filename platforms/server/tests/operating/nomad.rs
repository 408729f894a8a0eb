//! Two servers that Nomad runs from the real job file.

use std::net::SocketAddr;

use kumpu_store::{ServerEntry, Store, scratch};
use kumpu_sync::Ending;

use crate::cluster::{Cluster, MACHINES, find_nomad};
use crate::game::{COUNTER, Pack, counter};
use crate::island::on_island;
use crate::player::{Player, eventually, join};
use crate::served::{items, text};

#[test]
fn players_outlive_a_killed_server_and_a_rolling_update_with_their_saved_data() {
    on_island(
        || [find_nomad(), scratch::postgres()],
        |[nomad, store]| {
            let (pack, cluster) =
                (Pack::new("max_players = 2", COUNTER), Cluster::start(nomad, &store));
            cluster.submit(&[&setting(&pack), "max_players=4", "drain_seconds=4"]);
            eventually(|| cluster.has_deployed(0).then_some(()));
            assert!(cluster.servers().iter().all(|(_, line)| !line.contains("postgres")));

            let store = Store::open(store).unwrap();
            let mut seats = fill(&store);
            kill_one(&cluster, &store, &mut seats);
            update(&cluster, &store, &mut seats);
        },
    );
}

struct Seat {
    name: String,
    player: Player,
    visits: u64,
}

impl Seat {
    /// Waits until a room has counted one more visit, and no more, on top of those that were saved.
    fn is_welcomed(&mut self) {
        let visits = |me: &serde_json::Value| me["fields"]["visits"].as_u64().unwrap();
        let seen = visits(&self.player.is(|me| visits(me) > self.visits));
        self.visits += 1;
        assert_eq!(seen, self.visits, "{}", self.name);
    }
}

fn setting(pack: &Pack) -> String {
    format!("pack={}", pack.path.display())
}

fn machine(number: usize) -> SocketAddr {
    MACHINES[number].parse().unwrap()
}

/// Waits until the directory is like this.
#[track_caller]
fn listed(store: &Store, wanted: impl Fn(&[ServerEntry]) -> bool) -> Vec<ServerEntry> {
    eventually(|| Some(store.wait(store.directory("Counter")).unwrap()).filter(|it| wanted(it)))
}

/// Everybody dials the first machine.
fn fill(store: &Store) -> Vec<Seat> {
    let seat = |number: u32| {
        let name = format!("Player {number}");
        let mut seat = Seat { player: join(&name, machine(0), ""), name, visits: 0 };
        seat.is_welcomed();
        listed(store, |servers| servers.iter().map(|it| it.players).sum::<u32>() == number);
        seat
    };
    let seats = (1..=8).map(seat).collect();
    listed(store, |servers| servers.iter().map(|it| it.players).eq([4, 4]));
    join("One too many", machine(0), "").hears(Ending::Full);
    seats
}

fn kill_one(cluster: &Cluster, store: &Store, seats: &mut [Seat]) {
    let before = listed(store, |servers| servers.len() == 2);
    let doomed = before.iter().find(|server| server.address == MACHINES[1]).unwrap();
    let admin = cluster.admins().into_iter().find(|it| it.get("/api/server")["id"] == doomed.id);
    let rooms = admin.unwrap().get("/api/rooms");
    let players = items(&rooms).iter().flat_map(|room| items(&room["players"]));
    let names: Vec<_> = players.map(|player| text(&player["name"])).collect();
    assert_eq!(names.len(), 4);

    cluster.kill_server(machine(1));
    // Nomad starts another, and the dead one is unlisted.
    listed(store, |servers| servers.len() == 2 && servers.iter().all(|it| it.id != doomed.id));
    for seat in seats.iter_mut().filter(|seat| names.contains(&&*seat.name)) {
        seat.is_welcomed();
    }
    let after = listed(store, |servers| servers.iter().map(|it| it.players).eq([4, 4]));
    let mut rooms = after.iter().flat_map(|server| &server.rooms);
    assert!(rooms.all(|room| doomed.rooms.iter().all(|old| old.code != room.code)));
    seats.iter().for_each(|seat| seat.player.plays_on());
}

fn update(cluster: &Cluster, store: &Store, seats: &mut Vec<Seat>) {
    // Half go home, so that one server has space for all while the other is replaced.
    seats.truncate(4);
    let old = listed(store, |servers| servers.iter().map(|it| it.players).sum::<u32>() == 4);
    let pack = Pack::new("max_players = 2", &counter(2));
    cluster.submit(&[&setting(&pack), "max_players=4", "drain_seconds=4"]);

    let mut drained = Vec::new();
    eventually(|| {
        let servers = listed(store, |_| true);
        assert!(servers.iter().any(|server| !server.draining), "nobody takes players");
        drained.extend(servers.into_iter().filter(|it| it.draining).map(|it| it.id));
        cluster.has_deployed(1).then_some(())
    });
    assert!(old.iter().all(|server| server.players == 0 || drained.contains(&server.id)));
    listed(store, |servers| servers.iter().all(|new| old.iter().all(|old| old.id != new.id)));
    for seat in seats {
        // Each room that closed saved what `leave` asked for, before the next room read it.
        seat.player.plays_on();
        seat.player.sees(|state| state["state"]["step"] == 2);
        let count = |me: &serde_json::Value, field: &str| me["fields"][field].as_u64().unwrap();
        let me = seat.player.is(|me| count(me, "visits") > seat.visits);
        assert_eq!(count(&me, "visits") - seat.visits, count(&me, "goodbyes"), "{me}");
    }
}
