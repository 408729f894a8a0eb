//! What an operator can do through the handle.

use kumpu_server::{Error, PlayerView};
use kumpu_sync::Ending;

use crate::game::{COUNTER, Pack, counter};
use crate::player::{Device, eventually};
use crate::served::Served;

fn view_of(served: &Served, name: &str) -> PlayerView {
    let players = || served.server.rooms().into_iter().flat_map(|room| room.players);
    eventually(|| players().find(|player| player.name == name))
}

#[test]
fn a_kicked_player_may_come_back_and_a_banned_one_may_not_even_after_a_restart() {
    let (pack, data) = (Pack::new("", COUNTER), tempfile::tempdir().unwrap());
    let (served, device) = (Served::new(&pack, &data, |_| ()), Device::new("Bo"));
    let (aino, room) = served.seat("Aino", "");
    let bo = device.join(served.address, "");
    let PlayerView { id, key, .. } = view_of(&served, "Bo");
    served.server.mute(&room, id, true).unwrap();
    eventually(|| view_of(&served, "Bo").muted.then_some(()));
    assert!(matches!(served.server.kick(&room, id + 9), Err(Error::NoSuchPlayer)));
    assert!(matches!(served.server.kick("sun", id), Err(Error::NoSuchRoom)));
    served.server.kick(&room, id).unwrap();
    bo.hears(Ending::Removed);

    let bo = device.join(served.address, "");
    bo.plays_on();
    served.wait(served.server.store().ban(&key.unwrap(), "Bo", "")).unwrap();
    served.wait(served.server.refresh()).unwrap();
    bo.hears(Ending::Banned);
    device.join(served.address, &room).hears(Ending::Banned);
    aino.plays_on();

    drop((aino, served));
    let served = Served::new(&pack, &data, |_| ());
    device.join(served.address, "").hears(Ending::Banned);
    assert_eq!(served.server.totals().refused, 1);
}

#[test]
fn a_restart_undoes_neither_a_deploy_nor_a_roll_back() {
    let (pack, data) = (Pack::new("", COUNTER), tempfile::tempdir().unwrap());
    let step_after_start = || {
        let served = Served::new(&pack, &data, |_| ());
        let step = served.seat("Aino", "").0.sees(|_| true)["state"]["step"].as_u64().unwrap();
        (served, step)
    };
    let (served, _) = step_after_start();
    for step in [2, 3] {
        let version = pack.with(&counter(step));
        assert_eq!(
            served.wait(served.server.deploy(version.to_archive())).unwrap(),
            version.hash()
        );
    }
    let refused = served.wait(served.server.deploy(b"no pack".to_vec()));
    assert!(matches!(refused, Err(Error::BadPack(_))));
    drop(served);

    let (served, step) = step_after_start();
    assert_eq!(step, 3);
    let (aino, _) = served.seat("Bo", "");
    served.wait(served.server.store().roll_back("Counter")).unwrap();
    served.wait(served.server.refresh()).unwrap();
    aino.sees(|state| state["state"]["step"] == 2);
    drop((aino, served));
    assert_eq!(step_after_start().1, 2);
}

#[test]
fn a_pack_that_keeps_an_old_error_can_still_be_deployed() {
    let faulty = |step| {
        counter(step)
            .replace("return rules", "function rules.start() error('old') end return rules")
    };
    let (pack, data) = (Pack::new("", &faulty(1)), tempfile::tempdir().unwrap());
    let served = Served::new(&pack, &data, |config| (config.bots, config.standing_rooms) = (1, 2));
    eventually(|| served.server.errors().first().filter(|error| error.count == 2).map(drop));
    assert!(served.server.errors()[0].problem.message.contains("old"));

    let moved_down = pack.with(&format!("\n\n{}", faulty(2)));
    let version = served.wait(served.server.deploy(moved_down.to_archive())).unwrap().to_string();
    let rooms = eventually(|| {
        Some(served.server.rooms()).filter(|all| all.iter().all(|it| it.version == version))
    });
    assert_eq!(rooms.len(), 2);
}
