use std::{
    iter,
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use kumpu_net::{
    Interface, Network,
    code::PORTS,
    discovery::{self, Advert, Announcer, Seeker},
};
use proptest::{prelude::*, sample::Index};

use crate::{millis, seconds, seeded};

const NOW: Duration = Duration::ZERO;
const LAN: &str = "192.168.1.37/24";
const SEEKER: &str = "192.168.1.5:50000";

pub fn network(interfaces: &[&str], bind: Option<&str>) -> Network {
    let interfaces = interfaces.iter().map(|text| {
        let (ip, prefix) = text.split_once('/').unwrap();
        Interface { ip: ip.parse().unwrap(), prefix: prefix.parse().unwrap() }
    });
    Network::new(interfaces.collect(), bind.map(|ip| ip.parse().unwrap()))
}

fn at(address: &str) -> SocketAddr {
    address.parse().unwrap()
}

fn advert() -> Advert {
    let (game, host) = ("King of the Hill".into(), "Äijä 王".into());
    Advert { game, host, players: 2, max_players: 8, locked: true, started: false }
}

fn host(id: u64, port: u16) -> Announcer {
    Announcer::new(network(&[LAN], None), port, id, advert())
}

fn seekers_network() -> Network {
    network(&["192.168.1.5/24"], None)
}

fn said_by_host(host: &mut Announcer, now: Duration) -> Vec<(SocketAddr, kumpu_net::Bytes)> {
    host.update(now);
    iter::from_fn(|| host.poll_transmit()).collect()
}

/// Passes on the host's broadcasts, as coming from `from`.
fn announce(host: &mut Announcer, from: &str, seeker: &mut Seeker, now: Duration) {
    for (_, datagram) in said_by_host(host, now) {
        assert!(discovery::is_discovery(&datagram));
        seeker.handle(now, at(from), &datagram);
    }
    seeker.update(now);
}

/// Passes on the seeker's question and the direct replies, but none of the hosts' broadcasts.
fn ask(seeker: &mut Seeker, from: &str, hosts: &mut [Announcer]) {
    seeker.update(NOW);
    let (_, question) = seeker.poll_transmit().unwrap();
    for host in hosts {
        host.handle(NOW, at(from), &question);
        while let Some((to, reply)) = host.poll_transmit() {
            assert!(to == at(from) && reply.len() <= question.len());
            seeker.handle(NOW, at("192.168.1.37:1"), &reply);
        }
    }
}

fn ids(seeker: &Seeker) -> Vec<u64> {
    seeker.hosts().map(|found| found.id).collect()
}

#[test]
fn a_host_is_found_if_broadcasts_pass_in_either_direction() {
    let (mut hears, mut asks) = (Seeker::new(seekers_network()), Seeker::new(seekers_network()));
    announce(&mut host(1, 28_561), "192.168.1.37:28561", &mut hears, NOW);
    ask(&mut asks, SEEKER, &mut [host(1, 28_561)]);
    for mut seeker in [hears, asks] {
        let found = seeker.poll_found().unwrap();
        assert_eq!((found.addresses, found.advert), (vec![at("192.168.1.37:28561")], advert()));
        assert!(found.compatible && seeker.poll_found().is_none());
    }
}

#[test]
fn a_host_with_several_interfaces_is_listed_once_and_two_on_one_machine_twice() {
    let (mut seeker, mut first) = (Seeker::new(seekers_network()), host(1, 28_560));
    announce(&mut first, "10.8.0.6:28560", &mut seeker, NOW);
    announce(&mut first, "192.168.1.37:28560", &mut seeker, seconds(1));
    announce(&mut first, "172.17.0.1:28560", &mut seeker, seconds(2));
    announce(&mut host(2, 28_561), "192.168.1.37:28561", &mut seeker, seconds(2));
    assert_eq!(ids(&seeker), [1, 2]);
    let addresses = seeker.poll_found().unwrap().addresses;
    assert_eq!((addresses.len(), addresses[0]), (3, at("192.168.1.37:28560")));
}

#[test]
fn the_list_follows_hosts_as_they_change_leave_and_vanish() {
    let (mut seeker, mut leaves) = (Seeker::new(seekers_network()), host(1, 28_560));
    announce(&mut leaves, "192.168.1.37:28560", &mut seeker, NOW);
    announce(&mut host(2, 28_560), "192.168.1.38:28560", &mut seeker, NOW);
    leaves.set_advert(Advert { players: 3, ..advert() });
    announce(&mut leaves, "192.168.1.37:28560", &mut seeker, millis(1));
    assert_eq!(seeker.hosts().next().unwrap().advert.players, 3);
    leaves.withdraw();
    announce(&mut leaves, "192.168.1.37:28560", &mut seeker, seconds(2));
    assert_eq!(ids(&seeker), [2]);
    announce(&mut leaves, "192.168.1.37:28560", &mut seeker, seconds(5));
    assert!(ids(&seeker).is_empty());
}

#[test]
fn asking_by_code_finds_a_host_with_an_unusual_port_and_another_netmask() {
    let wide = network(&["192.168.1.37/16"], None);
    let mut hosts = [host(1, PORTS.start), Announcer::new(wide.clone(), 5001, 2, advert())];
    let mut seeker = Seeker::for_code(network(&["192.168.2.5/24"], None), wide.code(5001).unwrap());
    ask(&mut seeker, "192.168.2.5:50000", &mut hosts);
    announce(&mut hosts[0], "192.168.1.37:28560", &mut seeker, NOW);
    assert_eq!(ids(&seeker), [2]);
    assert_eq!(seeker.poll_found().unwrap().addresses, [at("192.168.1.37:5001")]);
}

#[test]
fn the_code_on_screen_works_from_the_lan_even_if_it_is_the_vpns() {
    let both = network(&["192.168.200.6/24", LAN], None);
    let mut seeker = Seeker::for_code(seekers_network(), both.code(PORTS.start).unwrap());
    ask(&mut seeker, SEEKER, &mut [Announcer::new(both, PORTS.start, 1, advert())]);
    assert_eq!(seeker.poll_found().unwrap().addresses, [at("192.168.1.37:28560")]);
}

#[test]
fn a_host_of_another_protocol_is_listed_and_marked() {
    let (_, datagram) = said_by_host(&mut host(1, 28_560), NOW).remove(0);
    let mut datagram = datagram.to_vec();
    datagram[5] += 1;
    datagram.extend(b"and something new");
    let mut seeker = Seeker::new(seekers_network());
    seeker.handle(NOW, at("192.168.1.37:28560"), &datagram);
    let found = seeker.poll_found().unwrap();
    assert_eq!((found.compatible, found.advert), (false, advert()));
}

#[test]
fn binding_confines_the_broadcasts() {
    let targets = |bind| {
        let network = network(&["127.0.0.1/8", LAN, "10.8.0.6/32"], bind);
        let said = said_by_host(&mut Announcer::new(network, 28_560, 1, advert()), NOW);
        said.iter().map(|(to, _)| to.ip().to_string()).collect::<Vec<_>>()
    };
    assert_eq!(targets(None), ["192.168.1.255", "127.255.255.255", "255.255.255.255"]);
    assert_eq!(targets(Some("192.168.1.37")), ["192.168.1.255", "255.255.255.255"]);
    assert_eq!(targets(Some("127.0.0.1")), ["127.255.255.255"]);
    let listens_on = network(&[LAN], Some("127.0.0.1")).discovery_bind().ip();
    assert!(matches!(listens_on, IpAddr::V4(ip) if ip.is_loopback()));
}

#[test]
fn nobody_beyond_the_local_network_is_answered_or_listed() {
    let mut seeker = Seeker::new(seekers_network());
    ask(&mut seeker, "192.0.2.1:50000", &mut [host(1, 28_560)]);
    announce(&mut host(1, 28_560), "192.0.2.1:28560", &mut seeker, NOW);
    assert!(ids(&seeker).is_empty());
}

#[test]
fn the_longest_names_fit_a_reply_and_stay_text() {
    let advert = Advert { game: "王".repeat(64), host: "\u{1b}[2J🙂".repeat(40), ..advert() };
    let mut seeker = Seeker::new(seekers_network());
    ask(&mut seeker, SEEKER, &mut [Announcer::new(network(&["10.0.0.1/8"], None), 1, 1, advert)]);
    let Advert { game, host, .. } = seeker.poll_found().unwrap().advert;
    assert_eq!((game, host), ("王".repeat(42), "[2J🙂".repeat(8)));
}

#[test]
fn a_flood_of_questions_or_of_hosts_is_cut_short() {
    let mut asker = Seeker::new(seekers_network());
    asker.update(NOW);
    let (_, question) = asker.poll_transmit().unwrap();
    for (asked, answered) in [(199, 199), (201, 200), (2000, 200)] {
        let mut host = host(1, 28_560);
        (0..asked).for_each(|_| host.handle(NOW, at(SEEKER), &question));
        assert_eq!(iter::from_fn(|| host.poll_transmit()).count(), answered);
    }
    for (hosts, listed) in [(255, 255), (257, 256), (2560, 256)] {
        let mut seeker = Seeker::new(seekers_network());
        (0..hosts)
            .for_each(|id| announce(&mut host(id, 28_560), "192.168.1.37:1", &mut seeker, NOW));
        assert_eq!(seeker.hosts().count(), listed);
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_damaged_datagram_gets_no_larger_reply(is_question: bool, place: Index, flip: u8, cut: Index) {
        let (mut seeker, mut host) = (Seeker::new(seekers_network()), host(1, 28_560));
        seeker.update(NOW);
        let announcement = said_by_host(&mut host, NOW).remove(0);
        let (_, bytes) = if is_question { seeker.poll_transmit().unwrap() } else { announcement };
        let mut bytes = bytes.to_vec();
        *place.get_mut(&mut bytes) ^= flip;
        for bytes in [&bytes, &bytes[..cut.index(bytes.len())]] {
            seeker.handle(NOW, at(SEEKER), bytes);
            host.handle(NOW, at(SEEKER), bytes);
            prop_assert!(host.poll_transmit().is_none_or(|(_, reply)| reply.len() <= bytes.len()));
        }
    }
}
