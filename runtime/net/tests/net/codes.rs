use std::net::{Ipv4Addr, SocketAddr};

use kumpu_net::{
    Network,
    code::{AnyCode, Code, CodeError, Icon, OnlineCode, PORTS, RoomCode},
};
use proptest::prelude::*;

use crate::{discovery::network, seeded};

fn candidates(network: &Network, code: &Code) -> Vec<String> {
    network.candidates(code).iter().map(|address| address.ip().to_string()).collect()
}

fn any_code() -> impl Strategy<Value = AnyCode> {
    prop_oneof![
        (any::<u32>(), 0..=32u8, PORTS).prop_map(|(ip, prefix, port)| AnyCode::Local(Code::new(
            ip.into(),
            prefix,
            port
        ))),
        any::<u32>().prop_map(|random| AnyCode::Room(RoomCode::new(random))),
        any::<u64>().prop_map(|number| AnyCode::Online(OnlineCode::new(number))),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_neighbour_finds_the_host_on_any_netmask(
        ip: u32, other: u32, prefix in 8..=32u8, port in PORTS,
    ) {
        let mask = u32::MAX.checked_shr(prefix.into()).unwrap_or(0);
        let (host, neighbour) = (Ipv4Addr::from(ip), Ipv4Addr::from(ip & !mask | other & mask));
        let code: Code = Code::new(host, prefix, port).to_string().parse().unwrap();
        prop_assert_eq!(code.address_beside(neighbour), SocketAddr::from((host, port)));
    }

    #[test]
    fn each_kind_of_code_is_told_from_the_others(code in any_code()) {
        prop_assert_eq!(code.to_string().parse(), Ok(code));
    }

    #[test]
    fn any_wrong_icon_and_any_swap_is_caught(code in any_code()) {
        let right = code.icons().to_vec();
        for place in 0..right.len() {
            let replaced = Icon::ALL.map(|icon| [&right[..place], &[icon], &right[place + 1..]].concat());
            let swapped = (0..place).map(|other| {
                let mut icons = right.clone();
                icons.swap(place, other);
                icons
            });
            for wrong in replaced.into_iter().chain(swapped).filter(|icons| *icons != right) {
                prop_assert_eq!(AnyCode::from_icons(&wrong), Err(CodeError::WrongIcon));
            }
        }
    }
}

#[test]
fn a_code_is_as_short_as_the_network_allows() {
    for (interface, length) in [
        ("192.168.1.37/24", 4),
        ("172.20.10.2/28", 4),
        ("10.1.2.3/22", 5),
        ("10.1.2.3/16", 6),
        ("10.1.2.3/8", 8),
        ("127.0.0.1/8", 4),
    ] {
        assert_eq!(network(&[interface], None).code_length(), length, "{interface}");
    }
}

#[test]
fn a_code_can_be_typed_as_it_is_said() {
    let code = network(&["192.168.1.37/24"], None).code(PORTS.start).unwrap();
    assert_eq!(code.to_string(), "star-fish-sun-bird");
    assert_eq!(" Star, fish SUN-bird\n".parse(), Ok(code));
    assert_eq!("star-fish".parse::<Code>(), Err(CodeError::Length(2)));
    let message = "star-fsh-sun-bird".parse::<Code>().unwrap_err().to_string();
    assert!(message.contains("'fsh'") && message.contains("fish"), "{message}");
}

#[test]
fn a_host_with_a_vpn_and_a_bridge_shows_its_lan_code() {
    for lan in ["192.168.1.37/24", "10.0.0.37/24"] {
        let all = ["127.0.0.1/8", "172.17.0.1/16", "192.168.122.1/24", "10.8.0.6/32", lan];
        assert_eq!(network(&all, None).code(PORTS.start), network(&[lan], None).code(PORTS.start));
    }
}

#[test]
fn a_tunnel_that_looks_more_like_a_lan_than_the_lan_can_be_put_last() {
    let mut both = network(&["127.0.0.1/8", "10.0.0.1/24", "10.8.0.6/24"], None);
    both.put_last(|ip| ip == Ipv4Addr::new(10, 8, 0, 6));
    assert_eq!(both.code(PORTS.start), network(&["10.0.0.1/24"], None).code(PORTS.start));
}

#[test]
fn a_joiner_tries_each_of_its_networks_and_nothing_beyond() {
    let joiner = network(&["127.0.0.1/8", "192.168.1.5/24", "10.0.7.5/24"], None);
    let code = |ip: [u8; 4], prefix| Code::new(ip.into(), prefix, PORTS.start);
    assert_eq!(candidates(&joiner, &code([10, 0, 7, 37], 24)), ["192.168.1.37", "10.0.7.37"]);
    assert_eq!(candidates(&joiner, &code([10, 1, 2, 3], 8)), ["10.1.2.3"]);
    assert!(candidates(&joiner, &code([10, 0, 7, 255], 24)).is_empty());
    let confined = network(&["127.0.0.1/8", "192.168.1.5/24"], Some("127.0.0.1"));
    assert_eq!(candidates(&confined, &code([10, 0, 7, 37], 24)), ["127.0.0.37"]);
}

#[test]
fn only_private_and_on_link_addresses_are_local() {
    let campus = network(&["203.0.113.5/24", "198.51.100.9/1"], None);
    for ip in ["10.1.2.3", "169.254.0.9", "127.0.0.1", "203.0.113.80", "::ffff:10.0.0.1", "fd00::1"]
    {
        assert!(campus.is_local(ip.parse().unwrap()), "{ip}");
    }
    for ip in ["192.0.2.1", "203.0.114.80", "::ffff:192.0.2.1", "2001:db8::1"] {
        assert!(!campus.is_local(ip.parse().unwrap()), "{ip}");
    }
    assert!(!network(&["10.0.0.5/8"], Some("127.0.0.1")).is_local([10, 0, 0, 6].into()));
}
