//! A host and guests on a seeded, simulated network, under a virtual clock.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::{Identity, Link, Pipe};
use kumpu_pack::{File, Hash, Problem, Version};
use kumpu_sim::Options;

use crate::peer::derive_seed;
use crate::{Guest, Host, Notice, Peer, SeatWish, Setup};

/// The least that the clock moves, so that a peer that always wants waking cannot stop it.
const MIN_STEP: Duration = Duration::from_micros(100);

pub struct Table {
    pub now: Duration,
    pub host: Host,
    /// All that the host has said and nobody has taken.
    pub notices: Vec<Notice>,
    pub guests: Vec<Place>,
    options: Options,
    seed: u64,
}

/// A guest, and its link to the host.
pub struct Place {
    pub guest: Guest,
    pub notices: Vec<Notice>,
    /// It is neither run nor given datagrams, like a phone in a pocket.
    pub asleep: bool,
    pub address: SocketAddr,
    to_host: Pipe<Vec<u8>>,
    to_guest: Pipe<Vec<u8>>,
}

impl Place {
    pub fn set_link(&mut self, link: Link) {
        self.to_host.set_link(link);
        self.to_guest.set_link(link);
    }
}

fn address(at: usize) -> SocketAddr {
    (Ipv4Addr::from_bits(Ipv4Addr::LOCALHOST.to_bits() + at as u32), 47_000).into()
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
        let host = Host::new(Duration::ZERO, version, setup(seed, 0, &options, seats))?;
        Ok(Self {
            now: Duration::ZERO,
            host,
            notices: Vec::new(),
            guests: Vec::new(),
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
            vec![address(0)],
            setup(self.seed, at + 1, &self.options, seats),
            Box::new(shelf),
        );
        let [to_host, to_guest] =
            [0, 1].map(|way| Pipe::new(link, self.seed ^ (2 * at as u64 + way) << 32));
        self.guests.push(Place {
            guest,
            notices: Vec::new(),
            asleep: false,
            address: address(at + 1),
            to_host,
            to_guest,
        });
        at
    }

    pub fn run(&mut self, duration: Duration) {
        let end = self.now + duration;
        loop {
            self.exchange();
            if self.now >= end {
                return;
            }
            let due = |place: &Place| {
                [
                    place.to_host.next_due(),
                    place.to_guest.next_due(),
                    (!place.asleep).then(|| place.guest.next_wake()),
                ]
            };
            let next = self
                .guests
                .iter()
                .flat_map(due)
                .flatten()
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
    fn exchange(&mut self) {
        let now = self.now;
        for place in &mut self.guests {
            while let Some(datagram) = place.to_host.pop(now) {
                self.host.handle(now, place.address, &datagram);
            }
        }
        self.host.update(now);
        while let Some((to, datagram)) = self.host.poll_transmit() {
            if let Some(place) = self.guests.iter_mut().find(|place| place.address == to) {
                place.to_guest.push(now, datagram);
            }
        }
        self.notices.extend(std::iter::from_fn(|| self.host.poll_notice()));
        for place in &mut self.guests {
            while let Some(datagram) = place.to_guest.pop(now) {
                if !place.asleep {
                    place.guest.handle(now, address(0), &datagram);
                }
            }
            if !place.asleep {
                place.guest.update(now);
            }
            while let Some((_, datagram)) = place.guest.poll_transmit() {
                place.to_host.push(now, datagram);
            }
            place.notices.extend(std::iter::from_fn(|| place.guest.poll_notice()));
        }
    }
}
