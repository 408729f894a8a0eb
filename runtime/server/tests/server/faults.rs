//! Rooms that go wrong in ways that no script alone could bring about.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};

use kumpu_app::Module;
use kumpu_app::mlua::{self, Value};
use kumpu_server::Config;
use kumpu_sync::Ending;
use kumpu_sync::rooms::NEW;

use crate::game::Pack;
use crate::player::eventually;
use crate::served::Served;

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
    let (pack, data) = (Pack::new("", JINXED), tempfile::tempdir().unwrap());
    let served = Served::new(&pack, &data, with_fault(|| panic!("a fault for the test")));
    let (aino, _) = served.seat("Aino", "");
    let (bo, doomed) = served.seat("Bo", NEW);
    bo.plays_on();
    let _jinx = crate::player::join("Jinx", served.address, &doomed);

    let failure = served.next("room_failed");
    assert_eq!(failure["room"], doomed);
    assert!(failure["reason"].as_str().unwrap().contains("a fault for the test"));
    bo.is_told(Ending::RoomFailed);
    aino.plays_on();
    served.seat("Cai", NEW).0.plays_on();
    assert_eq!((served.server.totals().rooms_failed, served.server.health().ok), (1, true));
}

#[test]
fn a_room_that_is_stuck_holds_up_no_other_and_is_given_up() {
    let (pack, data) = (Pack::new("", JINXED), tempfile::tempdir().unwrap());
    let (release, released): (Sender<()>, _) = channel();
    let released = Arc::new(Mutex::new(released));
    let hang = move || released.lock().unwrap().recv().unwrap_or_default();
    let served = Served::new(&pack, &data, with_fault(hang));
    let (aino, sound) = served.seat("Aino", "");
    let _jinx = crate::player::join("Jinx", served.address, NEW);
    let stuck = served.next("room_opened")["room"].clone();
    aino.plays_on();
    served.seat("Bo", NEW).0.plays_on();

    assert_eq!(served.next("room_failed")["room"], stuck);
    aino.plays_on();
    eventually(|| served.server.rooms().iter().map(|room| &room.code).eq([&sound]).then_some(()));
    drop(release);
}
