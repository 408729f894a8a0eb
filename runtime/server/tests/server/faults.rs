//! Rooms that go wrong in ways that no script alone could bring about.

use std::net::{SocketAddr, UdpSocket};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kumpu_app::Module;
use kumpu_app::mlua::{self, Value};
use kumpu_net::{ConnectionId, Endpoint, Identity, MAX_DATAGRAM, MAX_UNRELIABLE, route_of};
use kumpu_server::Config;
use kumpu_sync::Ending;
use kumpu_sync::rooms::NEW;
use tempfile::TempDir;

use crate::game::Pack;
use crate::player::{PATIENCE, Player, eventually, join};
use crate::served::{CURSED, Served};

/// The host calls the module in each tick once a player named Jinx is in the room. Guests have no
/// such module.
const JINXED: &str = r#"
local rules = {}
function rules.tick(game)
  for _, player in ipairs(game.players) do
    if player.name == "Jinx" then require("fault")() end
  end
end
return rules
"#;

fn with_fault(fault: impl Fn() + Clone + Send + Sync + 'static) -> impl FnOnce(&mut Config) {
    let open = move |lua: &mlua::Lua| {
        let fault = fault.clone();
        let call = move |_: &_, (): ()| {
            fault();
            Ok(())
        };
        lua.create_function(call).map(Value::Function)
    };
    |config| config.scripts.modules.push(Module { name: "fault".into(), open: Arc::new(open) })
}

#[test]
fn a_room_that_panics_ends_alone() {
    let (pack, data) = (Pack::new("", "return {}"), tempfile::tempdir().unwrap());
    let served = Served::new(&pack, &data, |_| ());
    let (aino, _) = served.seat("Aino", "");
    let (bo, doomed) = served.seat("Bo", NEW);
    bo.plays_on();
    let _cursed = join(CURSED, served.address, &doomed);

    let failure = served.next("room_failed");
    assert_eq!(failure["room"], doomed);
    assert!(failure["reason"].as_str().unwrap().contains("a fault for the test"));
    bo.hears(Ending::RoomFailed);
    aino.plays_on();
    served.seat("Cai", NEW).0.plays_on();
    assert_eq!((served.server.totals().rooms_failed, served.server.health().ok), (1, true));
}

/// A server with a sound room and one that hangs until the sender is dropped, and the latter's code.
fn one_room_hangs(pack: &Pack, data: &TempDir) -> (Served, [Player; 2], String, Sender<()>) {
    let ((release, released), (hangs, is_hanging)) = (channel(), channel());
    let released = Arc::new(Mutex::new(released));
    let hang = move || {
        hangs.send(()).ok();
        released.lock().unwrap().recv().unwrap_or_default()
    };
    let served = Served::new(pack, data, with_fault(hang));
    let players = [served.seat("Aino", "").0, join("Jinx", served.address, NEW)];
    let stuck = served.next("room_opened")["room"].as_str().unwrap().to_owned();
    is_hanging.recv_timeout(PATIENCE).unwrap();
    (served, players, stuck, release)
}

#[test]
fn a_room_that_is_stuck_holds_up_no_other_and_is_given_up() {
    let (pack, data) = (Pack::new("", JINXED), tempfile::tempdir().unwrap());
    let (served, [aino, _jinx], stuck, _release) = one_room_hangs(&pack, &data);
    aino.plays_on();
    served.seat("Bo", NEW).0.plays_on();

    assert_eq!(served.next("room_failed")["room"], stuck);
    aino.plays_on();
    assert!(served.server.rooms().iter().all(|room| room.code != stuck));
}

/// A bare connection to a room, which sends whatever a test likes.
struct Caller {
    socket: UdpSocket,
    endpoint: Endpoint,
    id: ConnectionId,
}

impl Caller {
    fn new(server: SocketAddr, room: &str, seed: u8) -> Self {
        let (socket, mut buffer) = (UdpSocket::bind("127.0.0.1:0").unwrap(), [0; MAX_DATAGRAM]);
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.connect(server).unwrap();
        let mut endpoint = Endpoint::new(Identity::from_secret([seed; 32]), [seed; 32]);
        let id = endpoint.connect(Duration::ZERO, vec![server], room, None);
        let mut caller = Self { socket, endpoint, id };
        caller.flush();
        let length = caller.socket.recv(&mut buffer).unwrap();
        caller.endpoint.handle(Duration::ZERO, server, &buffer[..length]);
        caller
    }

    /// Returns the sizes of the datagrams that were for the room.
    fn flush(&mut self) -> Vec<usize> {
        self.endpoint.flush(Duration::ZERO);
        let datagrams = std::iter::from_fn(|| self.endpoint.poll_transmit());
        let sent = datagrams.inspect(|(_, it)| assert_eq!(self.socket.send(it).unwrap(), it.len()));
        sent.filter(|(_, it)| route_of(it).is_some()).map(|(_, it)| it.len()).collect()
    }

    fn send(&mut self, payload: &[u8], times: usize) -> Vec<usize> {
        (0..times).for_each(|_| self.endpoint.send_unreliable(self.id, payload));
        self.flush()
    }
}

#[test]
fn one_connection_has_256_places_in_its_rooms_queue() {
    let (pack, data) = (Pack::new("", JINXED), tempfile::tempdir().unwrap());
    let (served, [aino, jinx], stuck, _release) = one_room_hangs(&pack, &data);
    // Its places would fill too, in time.
    drop(jinx);
    let mut caller = Caller::new(served.address, &stuck, 1);
    let (mut sent, totals) = (0, || served.server.totals());
    for wanted in [256, 257, 2_560] {
        while sent < wanted {
            sent += caller.send(b"more", 1).len() as u64;
            // So that the system's own buffer never overflows.
            if sent % 128 == 0 || sent == wanted {
                eventually(|| (totals().dropped >= sent.saturating_sub(256)).then_some(()));
            }
        }
        aino.plays_on();
        assert_eq!(totals().dropped, wanted - 256);
    }
}

#[test]
fn a_rooms_queue_holds_8_mib() {
    const MOST: usize = 8 << 20;
    let (pack, data) = (Pack::new("", JINXED), tempfile::tempdir().unwrap());
    let (served, [aino, jinx], stuck, _release) = one_room_hangs(&pack, &data);
    drop(jinx);
    let (mut sent, totals) = (Vec::new(), || served.server.totals());
    for seed in 1..=30 {
        let mut caller = Caller::new(served.address, &stuck, seed);
        for _ in 0..5 {
            let before = totals().summary.bytes_received;
            let sizes = caller.send(&[0; MAX_UNRELIABLE], 50);
            // So that the system's own buffer never overflows.
            let after = before + sizes.iter().sum::<usize>() as u64;
            eventually(|| (totals().summary.bytes_received >= after).then_some(()));
            sent.extend(sizes);
        }
    }
    aino.plays_on();
    let filled = sent.iter().scan(0, |sum, size| Some(std::mem::replace(sum, *sum + size)));
    let beyond = filled.filter(|&before| before >= MOST).count() as u64;
    // What Jinx said on leaving is in the queue too.
    assert!(beyond > 500 && (beyond..beyond + 20).contains(&totals().dropped), "{:?}", totals());
}

#[test]
fn a_crowd_at_the_door_ends_no_match_and_leaves_the_door_working() {
    let (pack, data) = (Pack::new("", "return {}"), tempfile::tempdir().unwrap());
    let served = Served::new(&pack, &data, |_| ());
    let (aino, _) = served.seat("Aino", "");
    let mut crowd = Endpoint::new(Identity::from_secret([1; 32]), [1; 32]);
    crowd.connect(Duration::ZERO, vec![served.address], "", None);
    crowd.flush(Duration::ZERO);
    let mut hello = crowd.poll_transmit().unwrap().1.to_vec();
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    // Three times as many as may wait their turn, each an attempt of its own.
    for attempt in 0..3 * 8192u64 {
        hello[7..15].copy_from_slice(&attempt.to_be_bytes());
        socket.send_to(&hello, served.address).unwrap();
    }
    served.seat("Bo", "").0.plays_on();
    aino.plays_on();
}
