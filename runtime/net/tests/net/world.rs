//! A host and guests under a virtual clock. An endpoint is flushed only when it asks to be.

use std::{mem, net::SocketAddr, time::Duration};

use kumpu_net::{Bytes, Channel, Closed, ConnectionId, Endpoint, Event, Identity, Link, Pipe};

use crate::seconds;

pub const HOST: usize = 0;
pub const GUEST: usize = 1;

#[derive(Clone)]
pub struct Packet {
    pub from: SocketAddr,
    pub to: SocketAddr,
    pub bytes: Vec<u8>,
}

pub struct Node {
    pub endpoint: Endpoint,
    pub address: SocketAddr,
    pub events: Vec<Event>,
}

/// May alter a packet, and gives how long it is held up on its way, or `None` to drop it.
type Meddler = Box<dyn FnMut(Duration, &mut Packet) -> Option<Duration>>;

pub struct World {
    pub now: Duration,
    pub nodes: Vec<Node>,
    pub pipe: Pipe<Packet>,
    /// All that was sent.
    pub log: Vec<Packet>,
    pub meddler: Meddler,
    seed: u64,
}

pub fn address(node: usize) -> SocketAddr {
    ([10, 0, (node / 256) as u8, node as u8], 28_560).into()
}

pub fn secret(node: usize, seed: u64) -> [u8; 32] {
    blake3::hash(format!("{node} {seed}").as_bytes()).into()
}

pub fn identity(node: usize) -> Identity {
    Identity::from_secret(secret(node, u64::MAX))
}

impl Node {
    pub fn new(node: usize, seed: u64) -> Self {
        let endpoint = Endpoint::new(identity(node), secret(node, seed));
        Self { endpoint, address: address(node), events: Vec::new() }
    }

    /// Its latest connection.
    pub fn id(&self) -> ConnectionId {
        self.connections().pop().expect("a connection")
    }

    pub fn connections(&self) -> Vec<ConnectionId> {
        self.pick(|event| if let Event::Connected { id, .. } = event { Some(*id) } else { None })
    }

    pub fn messages(&self, wanted: Channel) -> Vec<Bytes> {
        self.pick(|event| match event {
            Event::Message { channel, message, .. } if *channel == wanted => Some(message.clone()),
            _ => None,
        })
    }

    pub fn payloads(&self) -> Vec<Bytes> {
        self.pick(|event| match event {
            Event::Unreliable { payload, .. } => Some(payload.clone()),
            _ => None,
        })
    }

    pub fn endings(&self) -> Vec<Closed> {
        self.pick(
            |event| if let Event::Closed { why, .. } = event { Some(why.clone()) } else { None },
        )
    }

    fn pick<T>(&self, pick: impl Fn(&Event) -> Option<T>) -> Vec<T> {
        self.events.iter().filter_map(pick).collect()
    }

    pub fn send(&mut self, channel: Channel, message: impl Into<Bytes>) {
        self.endpoint.send(self.id(), channel, message.into());
    }

    pub fn send_unreliable(&mut self, payload: &[u8]) {
        self.endpoint.send_unreliable(self.id(), payload);
    }
}

impl World {
    /// A listening host, alone.
    pub fn new(link: Link, seed: u64) -> Self {
        let mut world = Self {
            // Shortly before a 32-bit count of microseconds wraps.
            now: Duration::from_micros(1 << 32) - seconds(2),
            nodes: Vec::new(),
            pipe: Pipe::new(link, seed),
            log: Vec::new(),
            meddler: Box::new(|_, _| Some(Duration::ZERO)),
            seed,
        };
        world.add_node();
        world.nodes[HOST].endpoint.listen();
        world
    }

    /// A host and one guest that know their round trip.
    pub fn pair(link: Link, seed: u64) -> Self {
        let mut world = Self::new(link, seed);
        world.dial(vec![address(HOST)]);
        world.run_until(seconds(5), |world| !world.nodes[HOST].events.is_empty());
        world.run(seconds(1));
        world.log.clear();
        world
    }

    pub fn add_node(&mut self) -> usize {
        let node = self.nodes.len();
        self.nodes.push(Node::new(node, self.seed));
        node
    }

    /// Adds a guest that is connecting.
    pub fn dial(&mut self, candidates: Vec<SocketAddr>) -> ConnectionId {
        let node = self.add_node();
        self.nodes[node].endpoint.connect(self.now, candidates, "hill", None)
    }

    pub fn run(&mut self, time: Duration) {
        let end = self.now + time;
        while self.step(end) {}
    }

    /// Gives the virtual time that it took.
    #[track_caller]
    pub fn run_until(&mut self, limit: Duration, is_done: impl Fn(&Self) -> bool) -> Duration {
        let start = self.now;
        while !is_done(self) {
            assert!(self.step(start + limit) || is_done(self), "not done within {limit:?}");
        }
        self.now - start
    }

    fn step(&mut self, end: Duration) -> bool {
        let wakes = self.nodes.iter().filter_map(|node| node.endpoint.next_wake());
        let next = wakes.chain(self.pipe.next_due()).min().filter(|&next| next <= end);
        self.now = next.unwrap_or(end).max(self.now);
        while let Some(Packet { from, to, bytes }) = self.pipe.pop(self.now) {
            if let Some(node) = self.nodes.iter_mut().find(|node| node.address == to) {
                node.endpoint.handle(self.now, from, &bytes);
            }
        }
        for node in &mut self.nodes {
            let is_due =
                |endpoint: &Endpoint| endpoint.next_wake().is_some_and(|at| at <= self.now);
            if is_due(&node.endpoint) {
                node.endpoint.flush(self.now);
                assert!(!is_due(&node.endpoint), "a driver would spin");
            }
            while let Some((to, bytes)) = node.endpoint.poll_transmit() {
                assert!(bytes.len() <= 1232);
                let mut packet = Packet { from: node.address, to, bytes: bytes.into() };
                self.log.push(packet.clone());
                if let Some(delay) = (self.meddler)(self.now, &mut packet) {
                    self.pipe.push(self.now + delay, packet);
                }
            }
            node.events.extend(std::iter::from_fn(|| node.endpoint.poll_event()));
        }
        next.is_some()
    }

    /// Takes the log, and gives the sizes of what was sent to `to`.
    pub fn sizes_sent_to(&mut self, to: SocketAddr) -> Vec<usize> {
        mem::take(&mut self.log).iter().filter(|p| p.to == to).map(|p| p.bytes.len()).collect()
    }
}
