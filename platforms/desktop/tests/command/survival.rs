//! A match outlives its host, and a player their link.

use serde_json::Value;

use crate::device::{Device, RULES, icon_code, player, players_are, presses};
use crate::process::Process;

/// A host and a guest of each name, each on a device of its own, well into a match.
fn playing<const N: usize>(
    devices: &[Device],
    guests: [&str; N],
) -> (Process, [Process; N], Value) {
    let (mut host, address) = devices[0].host("--name Old");
    let mut others = devices[1..].iter();
    let mut guests = guests.map(|options| others.next().unwrap().join(&address, options));
    let seated = host.next_where("state", players_are(N + 1))["tick"].as_u64().unwrap();
    // By then the heir has been sent what it needs.
    let is_late = |state: &Value| state["tick"].as_u64() > Some(seated + 120);
    let seen = guests.iter_mut().map(|guest| guest.next_where("state", is_late)).last().unwrap();
    (host, guests, seen)
}

fn devices<const N: usize>() -> [Device; N] {
    std::array::from_fn(|_| Device::with_counter())
}

/// Waits until both guests name the same new host, and puts it first. Returns its `listening`.
fn heir_first(guests: &mut [Process; 2], before: &Value) -> Value {
    let [heir, same] = guests.each_mut().map(|guest| guest.next("host_changed")["player"].clone());
    assert_eq!(heir, same);
    if player(before, "Aino")["id"] != heir {
        guests.swap(0, 1);
    }
    assert!(guests[1].all("listening").is_empty());
    guests[0].all("listening").pop().cloned().unwrap_or_else(|| guests[0].next("listening"))
}

fn assert_plays_on(peer: &mut Process, name: &str, before: &Value) {
    let now = peer.next_where("state", |state| presses(state, name) > presses(before, name) + 200);
    assert_eq!(player(&now, name)["id"], player(before, name)["id"]);
    assert_eq!(player(&now, name)["fields"]["ball"], player(before, name)["fields"]["ball"]);
    assert_eq!(now["entities"], before["entities"]);
    assert_eq!(now["state"]["ticks"], now["tick"]);
}

#[test]
fn when_the_host_is_killed_a_guest_takes_over_and_the_old_host_comes_back_by_the_new_code() {
    let devices = devices::<3>();
    let (host, mut guests, before) = playing(&devices, ["--name Aino", "--name Eero"]);
    host.signal("KILL");
    let listening = heir_first(&mut guests, &before);
    let first = guests[0].next("state")["tick"].as_u64().unwrap();
    assert!(first + 60 >= before["tick"].as_u64().unwrap(), "it went back to tick {first}");

    let mut returned = devices[0].join(&icon_code(&listening), "--name Old");
    for name in ["Aino", "Eero", "Old"] {
        assert_plays_on(&mut returned, name, &before);
    }
    assert_plays_on(&mut guests[1], "Old", &before);
}

#[test]
fn a_host_that_wakes_to_find_itself_replaced_joins_its_heir() {
    let devices = devices::<3>();
    let (mut host, mut guests, before) = playing(&devices, ["--name Aino", "--name Eero"]);
    host.signal("STOP");
    heir_first(&mut guests, &before);
    host.signal("CONT");
    assert_eq!(host.next("host_changed"), *guests[0].all("host_changed")[0]);
    assert_plays_on(&mut guests[0], "Old", &before);
    assert_plays_on(&mut host, "Aino", &before);
}

#[test]
fn a_host_that_quits_hands_over_and_a_save_of_the_heir_reloads_only_its_own_game() {
    for is_own in [true, false] {
        let devices = devices::<2>();
        if !is_own {
            devices[1].write("scripts/other.lua", "return {}");
        }
        let (mut host, [mut guest], before) = playing(&devices, ["--name Aino"]);
        host.stop();
        assert_eq!(guest.next("host_changed")["player"], player(&before, "Aino")["id"]);
        devices[1].write("scripts/rules.lua", RULES.replace("STEP = 1", "STEP = 5"));
        let step = if is_own { 5 } else { 1 };
        let later = presses(&before, "Aino") + 120;
        guest.next_where("state", |it| presses(it, "Aino") > later && it["state"]["step"] == step);
        assert!(players_are(1)(guest.events.last().unwrap()));
        guest.stop();
    }
}

#[test]
fn a_lone_guest_waits_for_a_silent_host_unless_it_was_told_to_carry_on() {
    let devices = devices::<2>();
    let (host, [mut patient], before) = playing(&devices, ["--name Aino"]);
    host.signal("STOP");
    patient.next("stranded");
    host.signal("CONT");
    assert_plays_on(&mut patient, "Aino", &before);
    assert!(patient.all("host_changed").is_empty());
    drop((host, patient));

    let (host, [mut eager], before) = playing(&devices, ["--name Aino --carry-on"]);
    host.signal("KILL");
    eager.next("host_changed");
    assert_plays_on(&mut eager, "Aino", &before);
}

#[test]
fn a_game_with_secrets_has_no_heir_and_says_why() {
    let devices = devices::<2>();
    for device in &devices {
        let hidden = "presses = 0, hand = kumpu.number({ to = 'owner' }),";
        device.edit("scripts/rules.lua", "presses = 0,", hidden);
    }
    let (mut host, [mut guest], _) = playing(&devices, [""]);
    host.stop();
    guest.summary();
    assert!(guest.all("ended")[0]["reason"].as_str().unwrap().contains("hid"));
    assert!(guest.all("host_changed").is_empty());
}

#[test]
fn a_guest_that_slept_until_its_link_timed_out_is_back_in_its_seat_and_splits_nothing() {
    let devices = devices::<3>();
    for device in &devices {
        let away = "function rules.tick(game)\n  game.state.leader = nil\n  \
                    for _, it in game.players do if not it.connected then game.state.leader = it end end";
        device.edit("scripts/rules.lua", "function rules.tick(game)", away);
    }
    let (mut host, mut guests, before) = playing(&devices, ["--name Aino", "--name Eero"]);
    guests[0].signal("STOP");
    let away =
        host.next_where("state", |it| it["state"]["leader"] == player(&before, "Aino")["id"]);
    guests[0].signal("CONT");
    assert_plays_on(&mut guests[0], "Aino", &away);
    assert_plays_on(&mut guests[1], "Aino", &away);
    assert!(guests.iter().all(|guest| guest.all("host_changed").is_empty()));
}
