//! A relay whose members say anything, and a player whose relay does. The messages in the seeds are
//! as docs/online.md has them.

use std::{iter::from_fn, sync::LazyLock, time::Duration};

use kumpu_net::relay::kind::{DATA, FIND, FOUND, JOIN, OFFER, REGISTER};
use kumpu_net::relay::{Agent, Limits, Relay, Status};
use kumpu_net::{Bytes, ConnectionId, Endpoint, Event, Identity};
use kumpu_net::{MAX_DATAGRAM, MAX_UNRELIABLE, code::OnlineCode};

use crate::Target;
use crate::datagrams::endpoint;
use crate::steps::{address, split, step};

pub const RELAY: Target = Target { name: "relay", run: run_relay, seeds: relay_seeds };
pub const AGENT: Target = Target { name: "agent", run: run_agent, seeds: agent_seeds };

/// The low two bits of a step say who speaks, or else this. The others are how long it waits.
const WAIT: u8 = 3;
const HOST: u8 = 0;
const THE_RELAY: u8 = 9;

/// What the host registers, and the code that this gives.
static TICKET: LazyLock<(Vec<u8>, [u8; 8])> = LazyLock::new(|| {
    let keys = [[5; 32], key(HOST)].concat();
    let mixed = blake3::derive_key("kumpu online code", &keys);
    let code = |nonce: &[u8; 8]| head(blake3::keyed_hash(&mixed, nonce).as_bytes());
    let is_right = |nonce: &[u8; 8]| u64::from_be_bytes(code(nonce)).leading_zeros() >= 20;
    let nonce = (0..).map(u64::to_be_bytes).find(is_right).expect("one in a million is");
    ([&nonce[..], &keys].concat(), code(&nonce))
});

fn key(party: u8) -> [u8; 32] {
    Identity::from_secret([party; 32]).public().0
}

fn head(bytes: &[u8; 32]) -> [u8; 8] {
    *bytes.first_chunk().expect("it has 32")
}

fn say(party: u8, kind: u8, parts: &[&[u8]]) -> Vec<u8> {
    step(party, &[&[kind][..], &parts.concat()].concat())
}

fn pause(kind: u8) -> Duration {
    Duration::from_millis(5 * u64::from(kind >> 2).pow(2))
}

fn send(endpoint: &mut Endpoint, id: ConnectionId, payload: &[u8]) {
    endpoint.send_unreliable(id, &payload[..payload.len().min(MAX_UNRELIABLE)]);
}

fn payloads(endpoint: &mut Endpoint) -> impl Iterator<Item = Bytes> {
    from_fn(|| endpoint.poll_event()).filter_map(|event| match event {
        Event::Unreliable { payload, .. } => Some(payload),
        _ => None,
    })
}

fn run_relay(input: &[u8]) -> bool {
    let mut relay = Relay::new([THE_RELAY; 32], Limits::default());
    let mut members = [0, 1, 2].map(|party| {
        let mut member = endpoint(party);
        (member.connect(Duration::ZERO, vec![address(THE_RELAY)], "", None), member)
    });
    let (mut now, mut passed) = (Duration::ZERO, 0);
    for (kind, payload) in [(WAIT, &[][..]); 2].into_iter().chain(split(input)) {
        match members.get_mut(usize::from(kind & 3)) {
            Some((id, member)) => send(member, *id, payload),
            None => now += pause(kind),
        }
        for ((_, member), party) in members.iter_mut().zip(0..) {
            member.flush(now);
            while let Some((_, datagram)) = member.poll_transmit() {
                relay.handle(now, address(party), &datagram);
            }
        }
        relay.update(now);
        assert!(relay.next_wake().is_none_or(|wake| wake > now), "a driver would spin");
        while let Some((to, datagram)) = relay.poll_transmit() {
            let party = (0..3).position(|party| address(party) == to);
            let (_, member) = &mut members[party.expect("the relay writes only to its members")];
            member.handle(now, address(THE_RELAY), &datagram);
            passed += payloads(member).filter(|payload| payload.first() == Some(&DATA)).count();
        }
    }
    passed == 3
}

fn relay_seeds() -> Vec<Vec<u8>> {
    let ((ticket, code), names) = (&*TICKET, [0, 1, 2].map(|party| head(&key(party))));
    let offer = [[7; 32].as_slice(), &place(1), &place(2)].concat();
    let steps = [
        say(HOST, REGISTER, &[ticket]),
        say(1, FIND, &[code]),
        say(2, FIND, &[code]),
        say(1, DATA, &[&names[0], b"knock"]),
        say(HOST, OFFER, &[&names[1], &offer]),
        say(HOST, OFFER, &[&names[2], &offer]),
        step(9 << 2 | WAIT, &[]),
        say(2, JOIN, &[&names[0]]),
        say(HOST, DATA, &[&names[2], b"come in"]),
        say(1, DATA, &[&names[2], b"hello"]),
    ];
    vec![steps.concat()]
}

fn place(party: u8) -> Vec<u8> {
    [&[0; 10][..], &[255, 255, 192, 168, 1, party], &address(party).port().to_be_bytes()].concat()
}

/// The steps of an agent's input, beside waiting.
const FROM_RELAY: u8 = 0;
const FROM_ANYBODY: u8 = 1;
const TO_HOST: u8 = 2;

/// A guest's agent, and the endpoint that it takes for a relay.
struct Tunnel {
    agent: Agent,
    relay: Endpoint,
    now: Duration,
    /// What the agent has told the relay, what it has sent past it, and what it has given the match.
    told: Vec<Bytes>,
    sent: Vec<Bytes>,
    delivered: usize,
}

impl Tunnel {
    fn follow(input: &[u8]) -> Self {
        let code = OnlineCode::new(u64::from_be_bytes(TICKET.1));
        let agent =
            Agent::guest(Duration::ZERO, address(THE_RELAY), code, [1; 32], Some(address(1)));
        let (now, told, sent, delivered) = Default::default();
        let mut tunnel = Self { agent, relay: endpoint(THE_RELAY), now, told, sent, delivered };
        tunnel.relay.listen();
        [(WAIT, &[][..]); 3].into_iter().chain(split(input)).for_each(|step| tunnel.take(step));
        tunnel
    }

    fn take(&mut self, (kind, bytes): (u8, &[u8])) {
        let Self { agent, relay, now, .. } = self;
        let mut deliver = |_, _: &[u8]| self.delivered += 1;
        match (kind & 3, agent.status()) {
            (FROM_RELAY, _) => send(relay, ConnectionId(1), bytes),
            (FROM_ANYBODY, _) => _ = agent.handle(*now, address(kind >> 2), bytes, &mut deliver),
            (TO_HOST, Status::Found { address, .. }) => {
                agent.send(
                    *now,
                    address,
                    &bytes[..bytes.len().min(MAX_UNRELIABLE)].to_vec().into(),
                );
            }
            _ => *now += pause(kind),
        }
        relay.flush(*now);
        while let Some((_, datagram)) = relay.poll_transmit() {
            agent.handle(*now, address(THE_RELAY), &datagram, &mut deliver);
        }
        agent.update(*now);
        while let Some((to, datagram)) = agent.poll_transmit() {
            assert!(datagram.len() <= MAX_DATAGRAM);
            match to == address(THE_RELAY) {
                true => relay.handle(*now, address(1), &datagram),
                false => self.sent.push(datagram),
            }
        }
        self.told.extend(payloads(relay));
    }
}

fn run_agent(input: &[u8]) -> bool {
    // Once through the relay, and once by the direct way.
    Tunnel::follow(input).delivered == 2
}

/// The agent is offered its own secret, so that its own punches serve as the host's.
fn agent_seeds() -> Vec<Vec<u8>> {
    let host = head(&key(HOST));
    let offer = |secret: &[u8]| say(FROM_RELAY, OFFER, &[&host, secret, &place(HOST), &place(3)]);
    let mut seed = [
        say(FROM_RELAY, FOUND, &[&TICKET.0]),
        step(TO_HOST, b"knock"),
        say(FROM_RELAY, DATA, &[&host, b"come in"]),
        offer(&[7; 32]),
    ]
    .concat();
    let told = Tunnel::follow(&seed).told;
    let own = told.iter().find(|said| said[0] == OFFER).expect("an offer is returned");
    seed.extend([offer(&own[9..41]), step(7 << 2 | WAIT, &[])].concat());
    for _ in 0..3 {
        let sent = Tunnel::follow(&seed).sent;
        seed.extend(step(HOST << 2 | FROM_ANYBODY, &sent[sent.len() - 1]));
    }
    seed.extend(step(HOST << 2 | FROM_ANYBODY, b"\xffdirect"));
    vec![seed]
}
