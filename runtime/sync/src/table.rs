//! A host and guests on a seeded, simulated network, under a virtual clock.

use std::collections::{BTreeMap, VecDeque};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use kumpu_net::{Bytes, Channel, ConnectionId, Endpoint, Identity, Link, Pipe};
use kumpu_pack::{File, Hash, Problem, Version};
use kumpu_sim::Options;
use kumpu_sim::saved::Memory;

use crate::device::derive_seed;
use crate::lane::Letter;
use crate::{Destination, Guest, Host, Notice, Peer, SeatWish, Setup};

/// The least that the clock moves, so that a peer that always wants waking cannot stop it.
const MIN_STEP: Duration = Duration::from_micros(100);

pub struct Table {
    pub now: Duration,
    pub host: Host,
    /// All that the host has said and nobody has taken.
    pub notices: Vec<Notice>,
    pub guests: Vec<Place>,
    /// The real time that the host has spent working.
    pub busy: Duration,
    /// It answers the rules' asks for saved data.
    pub saved: Memory,
    options: Options,
    seed: u64,
}

/// How forged bytes travel.
#[derive(Clone, Copy, Debug)]
pub enum Way {
    /// As one reliable message, cut into pieces as any other.
    Message,
    /// As one piece of a reliable message, its first byte included.
    Piece,
    File,
    Unreliable,
}

impl Way {
    fn send(self, endpoint: &mut Endpoint, id: ConnectionId, bytes: &[u8]) {
        match self {
            Self::Message => {
                let pieces = Letter::of_bytes(bytes).0.into_iter();
                pieces.for_each(|piece| endpoint.send(id, Channel::Messages, piece));
            }
            Self::Piece => endpoint.send(id, Channel::Messages, bytes.to_vec().into()),
            Self::File => endpoint.send(id, Channel::Files, bytes.to_vec().into()),
            Self::Unreliable => endpoint.send_unreliable(id, bytes),
        }
    }
}

/// A guest, and its link to the host.
pub struct Place {
    pub guest: Guest,
    pub notices: Vec<Notice>,
    /// It is neither run nor given datagrams, like a phone in a pocket.
    pub asleep: bool,
    /// How many times too fast its clock runs.
    pub clock_speed: u32,
    pub address: SocketAddr,
    /// Bytes a second that reach it. What is more waits in a queue of a second, or is lost.
    pub bandwidth: Option<u32>,
    queue: VecDeque<(Duration, Bytes)>,
    /// The real time that the guest has spent working.
    pub busy: Duration,
    to_host: Pipe<Bytes>,
    to_guest: Pipe<Bytes>,
}

impl Place {
    fn enqueue(&mut self, now: Duration, datagram: Bytes) {
        let takes = self
            .bandwidth
            .map_or(Duration::ZERO, |rate| Duration::from_secs(datagram.len() as u64) / rate);
        let through = self.queue.back().map_or(now, |(through, _)| now.max(*through)) + takes;
        if through <= now + Duration::from_secs(1) {
            self.queue.push_back((through, datagram));
        }
    }

    fn next_due(&self) -> Option<Duration> {
        let (queue, guest) = (
            self.queue.front().map(|(at, _)| *at),
            (!self.asleep).then(|| self.guest.next_wake() / self.clock_speed),
        );
        [self.to_host.next_due(), self.to_guest.next_due(), queue, guest]
            .into_iter()
            .flatten()
            .min()
    }

    fn exchange(&mut self, now: Duration, always: bool) {
        while let Some((_, datagram)) = self.queue.pop_front_if(|(through, _)| *through <= now) {
            self.to_guest.push(now, datagram);
        }
        let datagrams: Vec<_> = std::iter::from_fn(|| self.to_guest.pop(now)).collect();
        let clock = now * self.clock_speed;
        if self.asleep || (!always && datagrams.is_empty() && self.guest.next_wake() > clock) {
            return;
        }
        let began = Instant::now();
        datagrams.iter().for_each(|datagram| self.guest.handle(clock, address(0), datagram));
        self.guest.update(clock);
        self.busy += began.elapsed();
        let sent = std::iter::from_fn(|| self.guest.poll_transmit());
        sent.filter(|(to, _)| *to == address(0)).for_each(|(_, it)| self.to_host.push(now, it));
        self.notices.extend(std::iter::from_fn(|| self.guest.poll_notice()));
    }

    pub fn set_link(&mut self, link: Link) {
        self.to_host.set_link(link);
        self.to_guest.set_link(link);
    }
}

fn address(at: usize) -> SocketAddr {
    (Ipv4Addr::from_bits(Ipv4Addr::LOCALHOST.to_bits() + at as u32), 47_000).into()
}

fn place_of(address: SocketAddr) -> Option<usize> {
    let SocketAddr::V4(address) = address else { return None };
    Some(address.ip().to_bits().checked_sub(Ipv4Addr::LOCALHOST.to_bits() + 1)? as usize)
}

fn setup(seed: u64, device: usize, options: &Options, seats: Vec<SeatWish>) -> Setup {
    let seed = derive_seed(&Hash::of(&seed.to_le_bytes()).0, "device", device as u64);
    Setup {
        identity: Identity::from_secret(derive_seed(&seed, "identity", 0)),
        seed,
        options: options.clone(),
        seats,
    }
}

impl Table {
    pub fn new(
        version: Arc<Version>,
        options: Options,
        seats: Vec<SeatWish>,
        seed: u64,
    ) -> Result<Self, Problem> {
        let mut host = Host::new(Duration::ZERO, version, setup(seed, 0, &options, seats))?;
        // Here guests have no links to each other.
        host.set_passes_on(false);
        Ok(Self {
            now: Duration::ZERO,
            host,
            notices: Vec::new(),
            guests: Vec::new(),
            busy: Duration::ZERO,
            saved: Memory::default(),
            options,
            seed,
        })
    }

    /// Adds a guest that has the host's game, and returns its place in `guests`.
    pub fn join(&mut self, seats: Vec<SeatWish>, link: Link) -> usize {
        let version = self.host.game().map(|(version, _)| version.clone());
        let at = self.join_with(seats, link, version.as_deref());
        self.guests[at].guest.agree(self.now);
        at
    }

    /// Adds a guest that has only the files of `own`, and has agreed to nothing.
    pub fn join_with(&mut self, seats: Vec<SeatWish>, link: Link, own: Option<&Version>) -> usize {
        let (at, files) =
            (self.guests.len(), own.into_iter().flat_map(|version| version.files().values()));
        let shelf: BTreeMap<Hash, File> = files.map(|file| (file.hash, file.clone())).collect();
        let guest = Guest::new(
            self.now,
            Destination { candidates: vec![address(0)], ..Destination::default() },
            setup(self.seed, at + 1, &self.options, seats),
            Box::new(shelf),
        );
        let [to_host, to_guest] =
            [0, 1].map(|way| Pipe::new(link, self.seed ^ (2 * at as u64 + way) << 32));
        self.guests.push(Place {
            guest,
            notices: Vec::new(),
            asleep: false,
            clock_speed: 1,
            bandwidth: None,
            queue: VecDeque::new(),
            busy: Duration::ZERO,
            address: address(at + 1),
            to_host,
            to_guest,
        });
        at
    }

    /// Sends any bytes over a guest's connection, as a guest that keeps to no rule would.
    pub fn forge_to_host(&mut self, guest: usize, way: Way, bytes: &[u8]) {
        let guest = &mut self.guests[guest].guest;
        way.send(&mut guest.endpoint, guest.lane.id, bytes);
    }

    /// The same from the host, once the guest has connected.
    pub fn forge_to_guest(&mut self, guest: usize, way: Way, bytes: &[u8]) {
        let key = setup(self.seed, guest + 1, &self.options, Vec::new()).identity.public();
        self.host
            .connection_of(key)
            .into_iter()
            .for_each(|id| way.send(&mut self.host.endpoint, id, bytes));
    }

    pub fn run(&mut self, duration: Duration) {
        let (start, end) = (self.now, self.now + duration);
        loop {
            // Whoever runs the table may have given any peer something to do.
            self.exchange(self.now == start);
            if self.now >= end {
                return;
            }
            let next = self
                .guests
                .iter()
                .filter_map(Place::next_due)
                .fold(self.host.next_wake(), Duration::min);
            self.now = next.max(self.now + MIN_STEP).min(end);
        }
    }

    /// Runs until `done`, and says whether that came within `limit`.
    pub fn run_until(&mut self, limit: Duration, mut done: impl FnMut(&mut Self) -> bool) -> bool {
        let end = self.now + limit;
        while !done(self) {
            if self.now >= end {
                return false;
            }
            self.run(Duration::from_millis(5));
        }
        true
    }

    /// Gives every peer what is due at this moment.
    fn exchange(&mut self, always: bool) {
        let (now, mut came) = (self.now, Vec::new());
        for Place { to_host, address, .. } in &mut self.guests {
            came.extend(std::iter::from_fn(|| Some((*address, to_host.pop(now)?))));
        }
        if always || !came.is_empty() || self.host.next_wake() <= now {
            let began = Instant::now();
            came.iter().for_each(|(from, datagram)| self.host.handle(now, *from, datagram));
            self.host.update(now);
            self.busy += began.elapsed();
        }
        for ask in self.host.take_asks() {
            self.host.reply(self.saved.answer(ask));
        }
        while let Some((to, datagram)) = self.host.poll_transmit() {
            // Unless a test has moved it, a guest's address gives its place.
            let usual =
                place_of(to).filter(|&at| self.guests.get(at).is_some_and(|it| it.address == to));
            if let Some(at) = usual.or_else(|| self.guests.iter().position(|it| it.address == to)) {
                self.guests[at].enqueue(now, datagram);
            }
        }
        self.notices.extend(std::iter::from_fn(|| self.host.poll_notice()));
        self.guests.iter_mut().for_each(|place| place.exchange(now, always));
    }
}
