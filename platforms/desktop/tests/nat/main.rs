//! Playing online: real programs in homes behind nftables NAT, and a real relay.

#[allow(dead_code)]
#[path = "../command/device.rs"]
mod device;
mod internet;
#[path = "../support/namespace.rs"]
mod namespace;
#[allow(dead_code)]
#[path = "../support/process.rs"]
mod process;

use device::{players_are, step_is};
use internet::{Home, Internet, Nat};
use process::Process;

const KUMPU: &str = env!("CARGO_BIN_EXE_kumpu");

fn online_code(host: &mut Process) -> String {
    let icons: Vec<String> = serde_json::from_value(host.next("online")["code"].take()).unwrap();
    icons.join("-")
}

fn host(home: &Home) -> (Process, String) {
    let mut host = home.run_online("host --let-in");
    let code = online_code(&mut host);
    (host, code)
}

fn until_direct_is(wanted: bool, guest: &mut Process) {
    guest.next_where("path", |path| path["direct"] == wanted);
}

/// The host's edit reaches the guest, so the match is alive between them.
fn assert_playing(hosts: &Home, guest: &mut Process, step: u32) {
    hosts.device.edit(
        "scripts/rules.lua",
        &format!("STEP = {}", step - 1),
        &format!("STEP = {step}"),
    );
    guest.next_where("state", step_is(step));
}

#[test]
fn a_guest_punches_through_and_then_needs_no_relay_and_the_code_outlasts_a_restart() {
    let mut internet = Internet::new();
    let [hosts, guests, lates] = [Nat::Usual; 3].map(|nat| internet.add_home(nat));
    let relay = internet.start_relay();
    let (mut host, code) = host(&hosts);
    let mut guest = guests.run_online(&format!("join {code}"));
    until_direct_is(true, &mut guest);
    guest.next_where("state", players_are(2));

    drop(relay);
    assert_playing(&hosts, &mut guest, 2);

    let _relay = internet.start_relay();
    let _late = lates.run_online(&format!("join {code} --download"));
    host.next_where("state", players_are(3));
}

#[test]
fn a_guest_behind_a_strict_router_plays_through_the_relay() {
    let mut internet = Internet::new();
    let [hosts, guests] = [Nat::Usual, Nat::Strict].map(|nat| internet.add_home(nat));
    let mut relay = internet.start_relay();
    let (_host, code) = host(&hosts);
    let mut guest = guests.run_online(&format!("join {code}"));
    guest
        .next_where("state", |state| state["players"][1]["fields"]["presses"].as_u64() > Some(120));
    assert_playing(&hosts, &mut guest, 2);
    let snapshots = guest.stop()["snapshots"].as_u64();
    assert!(guest.all("path").iter().all(|path| path["direct"] == false));
    assert!(relay.stop()["forwarded"].as_u64() > snapshots);
}

#[test]
fn a_guest_goes_direct_when_the_way_opens_and_back_to_the_relay_when_it_closes() {
    let mut internet = Internet::new();
    let [hosts, guests] = [Nat::Usual; 2].map(|nat| internet.add_home(nat));
    internet.cut_homes_apart();
    let _relay = internet.start_relay();
    let (_host, code) = host(&hosts);
    let mut guest = guests.run_online(&format!("join {code}"));
    guest.next_where("state", players_are(2));
    assert_playing(&hosts, &mut guest, 2);
    internet.link_homes();
    until_direct_is(true, &mut guest);
    assert_playing(&hosts, &mut guest, 3);
    internet.cut_homes_apart();
    until_direct_is(false, &mut guest);
    assert_playing(&hosts, &mut guest, 4);
}

#[test]
fn two_in_one_home_meet_on_their_own_network() {
    let mut internet = Internet::new();
    let home = internet.add_home(Nat::Strict);
    let _relay = internet.start_relay();
    let (_host, code) = host(&home);
    let mut guest = home.run_online(&format!("join {code}"));
    until_direct_is(true, &mut guest);
    assert_playing(&home, &mut guest, 2);
}

#[test]
fn a_host_that_is_online_answers_no_stranger_even_through_an_open_port() {
    let mut internet = Internet::new();
    let [hosts, strangers] = [Nat::Usual; 2].map(|nat| internet.add_home(nat));
    let _relay = internet.start_relay();
    let (host, _) = host(&hosts);
    let port = host.all("listening")[0]["port"].as_u64().unwrap();
    hosts.forward_port(port);
    let join = format!("join {}:{port}", hosts.public_ip);
    let mut stranger = strangers.run(&join);
    stranger.fails();
    assert_eq!(stranger.all("summary")[0]["bytes_received"], 0);

    // The port is indeed open, for a host that means to be reached.
    drop(host);
    hosts.forward_port(port + 1);
    let _host = hosts.run(&format!("host --public --port {}", port + 1));
    let join = format!("join {}:{}", hosts.public_ip, port + 1);
    strangers.run(&join).next_where("state", players_are(2));
}

#[test]
fn an_heir_carries_an_online_match_on_under_a_new_code() {
    let mut internet = Internet::new();
    let [hosts, firsts, seconds] =
        [Nat::Usual, Nat::Strict, Nat::Strict].map(|nat| internet.add_home(nat));
    let _relay = internet.start_relay();
    let (mut host, code) = host(&hosts);
    let mut heir = firsts.run_online(&format!("join {code} --let-in"));
    heir.next_where("state", players_are(2));
    let mut other = seconds.run_online(&format!("join {code}"));
    let began = other.next_where("state", players_are(3))["tick"].as_u64().unwrap();
    let last = host.next_where("state", |state| state["tick"].as_u64() > Some(began + 180));
    drop(host);

    let new_code = online_code(&mut heir);
    assert_ne!(new_code, code);
    let later = last["tick"].as_u64().map(|tick| tick + 120);
    other.next_where("state", |state| state["tick"].as_u64() > later);
    hosts.run_online(&format!("join {new_code}")).next_where("state", players_are(3));
}
