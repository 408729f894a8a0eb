//! Rooms that go wrong in ways that no script alone could bring about.

use std::net::UdpSocket;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kumpu_app::Module;
use kumpu_app::mlua::{self, Value};
use kumpu_net::{Endpoint, Identity, MAX_DATAGRAM, route_of};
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

#[test]
fn one_connection_has_256_places_in_its_rooms_queue() {
    let (pack, data) = (Pack::new("", JINXED), tempfile::tempdir().unwrap());
    let (served, [aino, jinx], stuck, _release) = one_room_hangs(&pack, &data);
    // Its places would fill too, in time.
    drop(jinx);
    let (socket, mut buffer) = (UdpSocket::bind("127.0.0.1:0").unwrap(), [0; MAX_DATAGRAM]);
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.connect(served.address).unwrap();
    let (now, mut guest) = (Duration::ZERO, Endpoint::new(Identity::from_secret([1; 32]), [2; 32]));
    let id = guest.connect(now, vec![served.address], &stuck, None);
    // Returns how many of its datagrams were for the room.
    let send = |guest: &mut Endpoint| {
        guest.flush(now);
        let datagrams = std::iter::from_fn(|| guest.poll_transmit());
        let sent = datagrams.inspect(|(_, it)| assert_eq!(socket.send(it).unwrap(), it.len()));
        sent.filter(|(_, it)| route_of(it).is_some()).count() as u64
    };
    send(&mut guest);
    let length = socket.recv(&mut buffer).unwrap();
    guest.handle(now, served.address, &buffer[..length]);

    let (mut sent, totals) = (0, || served.server.totals());
    for wanted in [256, 257, 2_560] {
        while sent < wanted {
            guest.send_unreliable(id, b"more");
            sent += send(&mut guest);
            // So that the system's own buffer never overflows.
            if sent % 128 == 0 || sent == wanted {
                eventually(|| (totals().dropped >= sent.saturating_sub(256)).then_some(()));
            }
        }
        aino.plays_on();
        assert_eq!(totals().dropped, wanted - 256);
    }
}
