//! What neighbours say to a host that announces itself, and to a guest that seeks one.

use std::{iter::from_fn, time::Duration};

use kumpu_net::discovery::{Advert, Announcer, Seeker};
use kumpu_net::{Interface, Network, code::Code};

use crate::Target;
use crate::steps::{address, split, step};

pub const DISCOVERY: Target = Target { name: "discovery", run, seeds };

const PORT: u16 = 28_560;

fn parties() -> (Announcer, [Seeker; 2]) {
    let network = Network::new(vec![Interface { ip: [192, 168, 1, 1].into(), prefix: 24 }], None);
    let advert = Advert { game: "Kukkula 王".into(), host: "Aino".into(), ..Advert::default() };
    let code = network.code(PORT).expect("it has an interface");
    let seekers = [Seeker::new(network.clone()), Seeker::for_code(network.clone(), code)];
    (Announcer::new(network, PORT, 7, advert), seekers)
}

fn run(input: &[u8]) -> bool {
    let (mut announcer, mut seekers) = parties();
    let (mut now, mut found, mut replied) = (Duration::ZERO, false, false);
    for (kind, datagram) in split(input) {
        now += Duration::from_millis(u64::from(kind >> 4).pow(3));
        announcer.handle(now, address(kind & 15), datagram);
        let reply: usize = from_fn(|| announcer.poll_transmit()).map(|(_, to)| to.len()).sum();
        assert!(reply <= datagram.len(), "a reply is larger than its request");
        replied |= reply > 0;
        for seeker in &mut seekers {
            seeker.handle(now, address(kind & 15), datagram);
            seeker.update(now);
            while let Some(host) = seeker.poll_found() {
                assert!(!(host.advert.game + &host.advert.host).contains(char::is_control));
                found = true;
            }
        }
        if let Some(code) = str::from_utf8(datagram).ok().and_then(|text| text.parse::<Code>().ok())
        {
            assert_eq!(code.to_string().parse::<Code>().ok(), Some(code));
        }
    }
    found && replied
}

fn seeds() -> Vec<Vec<u8>> {
    let (mut announcer, mut seekers) = parties();
    let mut seed = step(1, Code::new([10, 1, 2, 3].into(), 16, PORT).to_string().as_bytes());
    announcer.update(Duration::ZERO);
    announcer.withdraw();
    seed.extend(from_fn(|| announcer.poll_transmit()).flat_map(|(_, said)| step(1, &said)));
    for seeker in &mut seekers {
        seeker.update(Duration::ZERO);
        seed.extend(step(2, &seeker.poll_transmit().expect("a seeker asks at once").1));
    }
    vec![seed]
}
