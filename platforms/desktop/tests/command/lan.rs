//! Icon codes, discovery and the local-only rule, between machines that are network namespaces.

use crate::KUMPU;
use crate::device::{Device, icon_code, player, players_are, presses};
use crate::namespace::Namespace;
use crate::process::Process;

fn run(machine: &Namespace, device: &Device, arguments: &str) -> Process {
    let arguments = format!("{arguments} --state-every 10");
    Process::spawn(&mut device.prepare(machine.command(KUMPU), &arguments))
}

/// The addresses that `find` lists: the `expected` number, and any more that come in one second.
fn found(machine: &Namespace, device: &Device, expected: usize) -> Vec<String> {
    let mut patient = run(machine, device, "find --seconds 80");
    for _ in 0..expected {
        assert_eq!(patient.next("found")["game"], "Counter");
    }
    run(machine, device, "find --seconds 1").summary();
    patient.stop();
    let addresses =
        patient.all("found").into_iter().map(|found| found["address"].as_str().unwrap());
    let mut addresses: Vec<_> = addresses.map(str::to_owned).collect();
    addresses.sort();
    addresses
}

fn lan(ours: &str, theirs: &str) -> (Namespace, Namespace) {
    let first = Namespace::new();
    let second = first.neighbour();
    first.cable("eth0", ours, &second, theirs);
    (first, second)
}

#[test]
fn a_host_with_a_vpn_a_bridge_and_a_second_card_is_found_once_and_its_code_works() {
    let (ours, theirs) = lan("192.168.1.20/24", "192.168.1.77/24");
    let elsewhere = ours.neighbour();
    ours.cable("docker0", "172.17.0.1/16", &elsewhere, "172.17.0.2/16");
    ours.cable("tun0", "10.8.0.6/24", &elsewhere, "10.8.0.1/24");
    ours.cable("eth1", "192.168.0.5/24", &elsewhere, "192.168.0.6/24");
    ours.ip("route add default via 10.8.0.1");
    let device = Device::with_counter();
    let mut host = run(&ours, &device, "host");
    let listening = host.next("listening");

    assert_eq!(found(&theirs, &device, 1), [format!("192.168.1.20:{}", listening["port"])]);
    assert_eq!(found(&elsewhere, &device, 1).len(), 1, "it hears the host on three networks");
    let join = format!("join {}", icon_code(&listening));
    run(&theirs, &device, &join).next_where("state", players_are(2));
}

#[test]
fn a_phone_that_is_a_hotspot_shows_the_code_of_that_and_not_of_mobile_data_or_a_vpn() {
    let (phone, _laptop) = lan("192.168.43.1/24", "192.168.43.9/24");
    let carrier = phone.neighbour();
    phone.cable("rmnet_data0", "10.64.7.22/29", &carrier, "10.64.7.21/29");
    phone.cable("tun0", "10.8.0.6/24", &carrier, "10.8.0.1/24");
    let device = Device::with_counter();
    let listening = run(&phone, &device, "host --port 5000").next("listening");
    assert_eq!(listening["address"], "192.168.43.1:5000");
}

#[test]
fn a_second_host_takes_the_next_port_and_both_can_be_found_and_joined() {
    let (ours, theirs) = lan("10.1.2.3/16", "10.1.200.9/16");
    let device = Device::with_counter();
    let mut first = run(&ours, &device, "host");
    let port = first.next("listening")["port"].as_u64().unwrap();
    let mut second = run(&ours, &device, "host --name Second");
    let listening = second.next("listening");
    assert_eq!(listening["port"], port + 1);
    assert_eq!(listening["code"].as_array().unwrap().len(), 6);

    let addresses = [port, port + 1].map(|port| format!("10.1.2.3:{port}"));
    assert_eq!(found(&theirs, &device, 2), addresses);
    for machine in [&theirs, &ours] {
        let state = run(machine, &device, &format!("join {}", icon_code(&listening))).next("state");
        assert_eq!(state["players"][0]["name"], "Second");
    }
}

#[test]
fn a_code_works_on_an_unusual_port_and_across_different_netmasks() {
    let (ours, theirs) = lan("192.168.4.2/24", "192.168.4.3/16");
    let device = Device::with_counter();
    let mut host = run(&ours, &device, "host --port 0");
    let join = format!("join {}", icon_code(&host.next("listening")));
    run(&theirs, &device, &join).next_where("state", players_are(2));
}

#[test]
fn a_code_works_where_broadcasts_are_dropped() {
    let (ours, theirs) = lan("192.168.4.2/24", "192.168.4.3/24");
    let rules = "table ip wifi { chain out { type filter hook output priority 0; \
                 ip daddr { 192.168.4.255, 255.255.255.255 } drop; }; }";
    for machine in [&ours, &theirs] {
        assert!(machine.command("nft").arg(rules).status().unwrap().success());
    }
    let device = Device::with_counter();
    let mut host = run(&ours, &device, "host");
    let join = format!("join {}", icon_code(&host.next("listening")));
    assert!(found(&theirs, &device, 0).is_empty());
    run(&theirs, &device, &join).next_where("state", players_are(2));
}

#[test]
fn a_wrong_icon_is_caught_before_anything_is_sent() {
    let (machine, device) = (Namespace::new(), Device::with_counter());
    let mut host = run(&machine, &device, "host");
    let right = icon_code(&host.next("listening"));
    let (first, rest) = right.split_once('-').unwrap();
    let wrong = format!("{}-{rest}", if first == "cake" { "key" } else { "cake" });
    let mut guest = run(&machine, &device, &format!("join {wrong}"));
    assert!(guest.fails().contains("icon"));
    assert_eq!(guest.events.last().unwrap()["bytes_sent"], 0);
}

#[test]
fn bind_keeps_a_host_off_every_other_network() {
    let (ours, theirs) = lan("192.168.1.20/24", "192.168.1.77/24");
    let device = Device::with_counter();
    let mut confined = run(&ours, &device, "host --bind 127.0.0.1");
    let listening = confined.next("listening");
    let mut open = run(&ours, &device, "host");
    let port = &open.next("listening")["port"];

    assert_eq!(found(&theirs, &device, 1), [format!("192.168.1.20:{port}")]);
    let mut search = run(&ours, &device, "find --bind 127.0.0.1 --seconds 80");
    search.next_where("found", |found| found["address"] == listening["address"]);
    let join = format!("join {} --bind 127.0.0.1", icon_code(&listening));
    run(&ours, &device, &join).next_where("state", players_are(2));
}

#[test]
fn a_host_answers_a_public_address_only_when_told_to() {
    let (ours, theirs) = lan("192.168.1.20/24", "203.0.113.5/24");
    ours.ip("route add default dev eth0");
    theirs.ip("route add default dev eth0");
    let device = Device::with_counter();
    let mut hosts =
        ["host --port 5000", "host --port 5001 --public"].map(|it| run(&ours, &device, it));
    hosts.iter_mut().for_each(|host| drop(host.next("listening")));

    let mut stranger = run(&theirs, &device, "join 192.168.1.20:5000");
    run(&theirs, &device, "join 192.168.1.20:5001").next_where("state", players_are(2));
    assert!(stranger.fails().contains("answer"));
    assert_eq!(stranger.events.last().unwrap()["bytes_received"], 0);
}

#[test]
fn a_guest_that_gets_a_new_address_keeps_its_seat() {
    let (ours, theirs) = lan("192.168.1.20/24", "192.168.1.77/24");
    let device = Device::with_counter();
    let mut host = run(&ours, &device, "host");
    let join = format!("join {} --name Aino", icon_code(&host.next("listening")));
    let mut guest = run(&theirs, &device, &join);
    let before = guest.next_where("state", |state| presses(state, "Aino") > 10);
    theirs.ip("address flush dev eth0");
    theirs.ip("address add 192.168.1.78/24 broadcast + dev eth0");
    let later = presses(&before, "Aino") + 200;
    let after = guest.next_where("state", |state| presses(state, "Aino") > later);
    assert!(players_are(2)(&after));
    assert_eq!(player(&after, "Aino")["id"], player(&before, "Aino")["id"]);
}
