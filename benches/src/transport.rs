//! What a datagram costs: in an endpoint, in the socket, and in the relay.

use std::hint::black_box;
use std::iter;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use kumpu_net::relay::{Agent, Limits, Relay, Status};
use kumpu_net::{Bytes, ConnectionId, Endpoint, Event, Identity, OVERHEAD};
use kumpu_socket::{Socket, Waiter};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};

use crate::support::{FRAME, percentile, thread_time};
use crate::table::{feature, figure};

/// Usual sizes in a crowded match.
const SNAPSHOT: usize = 200;
const INPUT: usize = 24;
const ROUNDS: usize = 120;

pub fn run() -> Result<()> {
    let floor = ns(cipher());
    let mut costs = Vec::new();
    feature("A datagram each way for every guest", [200, 2000], "guests", |guests| {
        let round = Crowd::new(guests)?.exchange()?;
        costs.push(ns(round) / guests as f64);
        Ok(round)
    })?;
    let what = "A datagram each way for one of 2,000 guests, without sockets";
    figure(what, costs[1], "ns").beside("the cipher alone", floor);

    let [batched, single] = sockets()?;
    let what = "Sending and receiving a datagram on loopback";
    figure(what, ns(batched), "ns").beside("a system call each", ns(single));

    feature("Relaying a datagram each way for every guest", [60, 600], "guests", |guests| {
        let round = Relayed::new(guests)?.exchange()?;
        costs.push(ns(round) / (2 * guests) as f64);
        Ok(round)
    })?;
    let what = "Relaying a datagram, without sockets";
    figure(what, costs[3], "ns").beside("the cipher alone", floor);
    Ok(())
}

fn ns(time: Duration) -> f64 {
    time.as_secs_f64() * 1e9
}

fn timed(work: impl FnOnce()) -> Duration {
    let began = thread_time();
    work();
    thread_time() - began
}

fn median_round(mut round: impl FnMut() -> Duration) -> Duration {
    let mut times: Vec<_> = (0..ROUNDS).map(|_| round().as_secs_f64()).collect();
    Duration::from_secs_f64(percentile(&mut times, 50))
}

/// Sealing a snapshot and an input, which costs what opening does.
fn cipher() -> Duration {
    let key = LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &[1; 32]).expect("it fits"));
    let mut bytes = [0; SNAPSHOT];
    let mut seal = |size| {
        let nonce = Nonce::assume_unique_for_key([0; 12]);
        black_box(key.seal_in_place_separate_tag(nonce, Aad::empty(), &mut bytes[..size]).is_ok());
    };
    median_round(|| timed(|| (0..1000).flat_map(|_| [SNAPSHOT, INPUT]).for_each(&mut seal))) / 1000
}

fn address(node: usize) -> SocketAddr {
    (Ipv4Addr::from_bits(0x0a00_0000 + node as u32), 1).into()
}

fn node_at(address: SocketAddr) -> usize {
    let SocketAddr::V4(address) = address else { unreachable!("all of ours are IPv4") };
    (address.ip().to_bits() - 0x0a00_0000) as usize
}

fn seed(node: usize) -> [u8; 32] {
    std::array::from_fn(|place| (node >> (8 * (place % 4))) as u8)
}

/// The host is node 0. All the guests share an endpoint, which the host cannot tell.
struct Crowd {
    now: Duration,
    endpoints: [Endpoint; 2],
    connections: [Vec<ConnectionId>; 2],
    payloads: usize,
}

impl Crowd {
    fn new(guests: usize) -> Result<Self> {
        let endpoints =
            [0, 1].map(|node| Endpoint::new(Identity::from_secret(seed(node)), seed(node)));
        let mut crowd =
            Self { now: Duration::ZERO, endpoints, connections: Default::default(), payloads: 0 };
        crowd.endpoints[0].listen_for_crowds();
        for _ in 0..guests {
            crowd.now += Duration::from_millis(1);
            crowd.endpoints[1].connect(crowd.now, vec![address(0)], "", None);
            [1, 0, 1, 0]
                .into_iter()
                .fold(Vec::new(), |arrived, node| crowd.turn(node, &arrived, None));
        }
        ensure!(crowd.connections[0].len() == guests, "not all guests got in");
        Ok(crowd)
    }

    /// Receives, and then sends `payload` on every connection.
    fn turn(&mut self, node: usize, arrived: &[Bytes], payload: Option<&[u8]>) -> Vec<Bytes> {
        let (endpoint, connections) = (&mut self.endpoints[node], &mut self.connections[node]);
        for datagram in arrived {
            endpoint.handle(self.now, address(1 - node), datagram);
            match endpoint.poll_event() {
                Some(Event::Connected { id, .. }) => connections.push(id),
                Some(Event::Unreliable { .. }) => self.payloads += 1,
                _ => {}
            }
        }
        if let Some(payload) = payload {
            connections.iter().for_each(|&id| endpoint.send_unreliable(id, payload));
        }
        endpoint.flush(self.now);
        iter::from_fn(|| endpoint.poll_transmit()).map(|(_, datagram)| datagram).collect()
    }

    /// The host's time for one round.
    fn exchange(mut self) -> Result<Duration> {
        let mut snapshots = Vec::new();
        let round = median_round(|| {
            self.now += FRAME * 2;
            let inputs = self.turn(1, &snapshots, Some(&[0; INPUT]));
            timed(|| snapshots = self.turn(0, &inputs, Some(&[0; SNAPSHOT])))
        });
        ensure!(
            self.payloads == (2 * ROUNDS - 1) * self.connections[0].len(),
            "datagrams were lost"
        );
        Ok(round)
    }
}

/// The time for one datagram, in batches and then with the standard library's socket.
fn sockets() -> Result<[Duration; 2]> {
    // As many as a default buffer holds.
    const COUNT: u32 = 128;
    let (loopback, datagram) = ((Ipv4Addr::LOCALHOST, 0).into(), [0; SNAPSHOT + OVERHEAD]);
    let mut socket = Socket::bind(&Waiter::new()?.registry(), loopback)?;
    let mut arrived = 0;
    let batched = median_round(|| {
        timed(|| {
            socket.sender().send_all((0..COUNT).map(|_| (socket.address(), &datagram)));
            socket.receive(|_, _| arrived += 1);
        })
    });
    let plain = UdpSocket::bind(loopback)?;
    plain.set_nonblocking(true)?;
    let (own, mut buffer) = (plain.local_addr()?, datagram);
    let single = median_round(|| {
        timed(|| {
            (0..COUNT).for_each(|_| drop(plain.send_to(&datagram, own)));
            arrived += iter::from_fn(|| plain.recv_from(&mut buffer).ok()).count();
        })
    });
    ensure!(arrived * 100 >= 2 * ROUNDS * COUNT as usize * 99, "datagrams were lost");
    Ok([batched / COUNT, single / COUNT])
}

/// The relay is node 0, and a host node 1. Nothing passes between agents, so all goes by the relay.
struct Relayed {
    now: Duration,
    relay: Relay,
    agents: Vec<Agent>,
    host: SocketAddr,
    /// The made-up addresses that the host has heard from in the last round.
    guests: Vec<SocketAddr>,
}

impl Relayed {
    fn new(guests: usize) -> Result<Self> {
        let (now, relay) = (Duration::ZERO, address(0));
        let limits = Limits { guests, bytes_per_second: u32::MAX, ..Limits::default() };
        let key = Identity::from_secret(seed(1)).public();
        let agents = vec![Agent::host(now, relay, key, seed(1), None)];
        let mut all = Self {
            now,
            relay: Relay::new(seed(0), limits),
            agents,
            host: relay,
            guests: Vec::new(),
        };
        let began = Instant::now();
        let code = loop {
            all.turn();
            match all.agents[0].status() {
                Status::Hosting(code) => break code,
                status => ensure!(began.elapsed().as_secs() < 60, "the host is still {status:?}"),
            }
        };
        let guest = |node| Agent::guest(all.now, relay, code.clone(), seed(node), None);
        all.agents.extend((2..2 + guests).map(guest));
        (0..ROUNDS).for_each(|_| _ = all.turn());
        let Status::Found { address, .. } = all.agents[guests].status() else {
            anyhow::bail!("a guest did not find the host");
        };
        Ok(Self { host: address, ..all })
    }

    /// Gives the relay's time.
    fn turn(&mut self) -> Duration {
        self.now += FRAME * 2;
        let (now, mut inward, mut outward) = (self.now, Vec::new(), Vec::new());
        for (index, agent) in self.agents.iter_mut().enumerate() {
            agent.update(now);
            let sent = iter::from_fn(|| agent.poll_transmit()).filter(|(to, _)| *to == address(0));
            inward.extend(sent.map(|(_, datagram)| (address(index + 1), datagram)));
        }
        let time = timed(|| {
            inward.iter().for_each(|(from, datagram)| self.relay.handle(now, *from, datagram));
            self.relay.update(now);
            outward.extend(iter::from_fn(|| self.relay.poll_transmit()));
        });
        self.guests.clear();
        for (to, datagram) in outward {
            self.agents[node_at(to) - 1].handle(now, address(0), &datagram, |from, _| {
                self.guests.extend((from != self.host).then_some(from));
            });
        }
        time
    }

    fn exchange(mut self) -> Result<Duration> {
        let [snapshot, input] = [SNAPSHOT, INPUT].map(|size| Bytes::from(vec![0; size + OVERHEAD]));
        let round = median_round(|| {
            let (host, guests) = self.agents.split_first_mut().expect("there is a host");
            self.guests.iter().for_each(|&guest| _ = host.send(self.now, guest, &snapshot));
            guests.iter_mut().for_each(|guest| _ = guest.send(self.now, self.host, &input));
            self.turn()
        });
        let expected = (2 * ROUNDS - 1) * (self.agents.len() - 1);
        ensure!(self.relay.counts().forwarded == expected as u64, "datagrams were lost");
        Ok(round)
    }
}
