//! Datagrams from anybody, to a host that listens and to a guest that dials.

use std::{iter::from_fn, time::Duration};

use kumpu_net::{Channel, Endpoint, Event, Identity};

use crate::Target;
use crate::steps::{address, split, step};

pub const DATAGRAMS: Target = Target { name: "datagrams", run, seeds };

/// The low two bits of a step. The others are its sender, or how long it waits.
const TO_HOST: u8 = 0;
const TO_GUEST: u8 = 1;
const WAIT: u8 = 2;
const HONEST: &[u8] = b"all that was ever sent";

pub fn endpoint(party: u8) -> Endpoint {
    Endpoint::new(Identity::from_secret([party; 32]), [party; 32])
}

fn pair() -> [Endpoint; 2] {
    let [mut host, mut guest] = [TO_HOST, TO_GUEST].map(endpoint);
    host.listen();
    let id = guest.connect(Duration::ZERO, vec![address(TO_HOST)], "attic", None);
    guest.send(id, Channel::Messages, HONEST.into());
    guest.flush(Duration::ZERO);
    [host, guest]
}

fn run(input: &[u8]) -> bool {
    let (mut ends, mut now, mut heard) = (pair(), Duration::ZERO, 0);
    for (kind, datagram) in split(input) {
        for end in &mut ends {
            end.flush(now);
            while end.poll_transmit().is_some() {}
        }
        let Some(end) = ends.get_mut(usize::from(kind & 3)) else {
            now += Duration::from_millis(100) * u32::from(kind >> 2);
            continue;
        };
        let (from, is_stranger) = (address(kind >> 2), end.is_idle());
        end.handle(now, from, datagram);
        let reply: usize = from_fn(|| end.poll_transmit()).map(|(_, reply)| reply.len()).sum();
        assert!(!is_stranger || reply <= datagram.len(), "a reply is larger than its request");
        for event in from_fn(|| end.poll_event()) {
            if let Event::Message { message, .. } = event {
                heard += 1;
                assert!(message == HONEST && heard == 1, "a forged or repeated datagram counted");
            }
        }
    }
    heard == 1
}

fn seeds() -> Vec<Vec<u8>> {
    let (mut ends, mut seed) = (pair(), Vec::new());
    for (from, to) in [(TO_GUEST, TO_HOST), (TO_HOST, TO_GUEST)].repeat(3) {
        ends[usize::from(from)].flush(Duration::ZERO);
        while let Some((_, datagram)) = ends[usize::from(from)].poll_transmit() {
            ends[usize::from(to)].handle(Duration::ZERO, address(from), &datagram);
            seed.extend(step(from << 2 | to, &datagram));
        }
    }
    vec![[seed.clone(), step(8 << 2 | WAIT, &[]), seed].concat()]
}
