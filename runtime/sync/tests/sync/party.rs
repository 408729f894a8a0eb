//! Devices that can all reach each other, and that crash, sleep, move and change roles.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::relay::is_online;
use kumpu_net::{Bytes, Identity, Pipe};
use kumpu_pack::{File, Hash, Version};
use kumpu_sim::saved::Memory;
use kumpu_sim::{Options, PlayerId, State};
use kumpu_sync::{Destination, Guest, Host, Setup, Shelf};

use crate::fixture::*;

pub struct Party {
    pub now: Duration,
    pub devices: Vec<Device>,
    /// Datagrams from the first to the second are lost.
    pub cuts: BTreeSet<(usize, usize)>,
    pub version: Arc<Version>,
    /// The address that device 0 has for online devices.
    pub online: Option<SocketAddr>,
    link: Link,
    pub seed: u64,
    launches: u64,
}

pub struct Device {
    pub role: Role,
    pub address: SocketAddr,
    pub asleep: bool,
    pub notices: Vec<Notice>,
    pub inbox: Pipe<(SocketAddr, Bytes)>,
    pub saved: Memory,
}

pub enum Role {
    Host(Box<Host>),
    Guest(Box<Guest>),
    Off,
}

pub fn lan(at: usize) -> SocketAddr {
    (Ipv4Addr::from_bits(Ipv4Addr::new(10, 0, 0, 1).to_bits() + at as u32), 47_000).into()
}

pub fn empty_shelf() -> Box<dyn Shelf> {
    Box::new(BTreeMap::<Hash, File>::new())
}

impl Device {
    pub fn peer(&mut self) -> Option<&mut dyn Peer> {
        match &mut self.role {
            Role::Host(host) => Some(&mut **host),
            Role::Guest(guest) => Some(&mut **guest),
            Role::Off => None,
        }
    }

    /// What a program does each time that it wakes.
    fn turn(&mut self, now: Duration, always: bool) -> Vec<(SocketAddr, Bytes)> {
        let came: Vec<_> = std::iter::from_fn(|| self.inbox.pop(now)).collect();
        let is_awake = !self.asleep;
        let Some(peer) = self.peer().filter(|_| is_awake) else { return Vec::new() };
        if !always && came.is_empty() && peer.next_wake() > now {
            return Vec::new();
        }
        came.iter().for_each(|(from, datagram)| peer.handle(now, *from, datagram));
        peer.update(now);
        let next = match &mut self.role {
            Role::Guest(guest) => guest.take_throne(now).map(|host| Role::Host(Box::new(host))),
            Role::Host(host) => {
                host.take_asks().into_iter().for_each(|ask| host.reply(self.saved.answer(ask)));
                host.step_down(now, empty_shelf).map(|guest| Role::Guest(Box::new(guest)))
            }
            Role::Off => None,
        };
        next.into_iter().for_each(|role| self.role = role);
        let peer = self.peer().unwrap();
        let sent = std::iter::from_fn(|| peer.poll_transmit()).collect();
        let (notices, is_done) =
            (std::iter::from_fn(|| peer.poll_notice()).collect::<Vec<_>>(), peer.is_done());
        self.notices.extend(notices);
        if is_done {
            self.role = Role::Off;
        }
        sent
    }
}

impl Party {
    /// Device 0 hosts, and has `guests` in its lobby.
    pub fn lobby(files: &[(&str, &str)], guests: usize, link: Link, seed: u64) -> Self {
        let (now, devices, cuts, online, launches) = Default::default();
        let mut party =
            Self { now, devices, cuts, version: version(files), online, link, seed, launches };
        party.add(lan(0));
        party.open(0);
        for _ in 0..guests {
            let at = party.join(0);
            party.until("the guest is seated", |party| party.guest(at).lobby().is_some());
        }
        party.run(seconds(2));
        party
    }

    pub fn running(files: &[(&str, &str)], guests: usize, link: Link, seed: u64) -> Self {
        let mut party = Self::lobby(files, guests, link, seed);
        let now = party.now;
        party.host(0).start(now);
        party.until("all play", |party| (1..=guests).all(|at| party.guest(at).state().is_some()));
        party.run(seconds(1));
        party
    }

    /// A device that runs nothing yet.
    pub fn add(&mut self, address: SocketAddr) -> usize {
        let at = self.devices.len();
        let (inbox, (asleep, notices, saved)) =
            (Pipe::new(self.link, self.seed << 16 | at as u64), Default::default());
        self.devices.push(Device { role: Role::Off, address, asleep, notices, inbox, saved });
        at
    }

    /// A device keeps its key from one launch to the next, and nothing else.
    pub fn setup(&mut self, at: usize) -> Setup {
        self.launches += 1;
        let hash = |count: u64| Hash::of(&[self.seed, count].map(u64::to_le_bytes).concat()).0;
        Setup {
            identity: Identity::from_secret(hash(at as u64)),
            seed: hash(self.launches << 32),
            options: Options::default(),
            seats: autopilot(&format!("P{at}")),
        }
    }

    /// Starts a program that hosts a new match.
    pub fn open(&mut self, at: usize) {
        let setup = self.setup(at);
        let host = Host::new(self.now, self.version.clone(), setup).unwrap();
        self.devices[at].role = Role::Host(Box::new(host));
    }

    /// Starts a program that joins whatever the device `host` runs.
    pub fn launch(&mut self, at: usize, host: usize) {
        let setup = self.setup(at);
        self.launch_as(at, host, setup);
    }

    pub fn launch_as(&mut self, at: usize, host: usize, setup: Setup) {
        let to = Destination { candidates: vec![self.address(host, at)], ..Default::default() };
        let mut guest = Guest::new(self.now, to, setup, empty_shelf());
        guest.agree(self.now);
        let device = &mut self.devices[at];
        (device.role, device.asleep, device.notices) =
            (Role::Guest(Box::new(guest)), false, vec![]);
    }

    pub fn join(&mut self, host: usize) -> usize {
        let at = self.add(lan(self.devices.len()));
        self.launch(at, host);
        at
    }

    fn address(&self, of: usize, seen_by: usize) -> SocketAddr {
        let online = self.online.filter(|_| of == 0 && is_online(self.devices[seen_by].address));
        online.unwrap_or(self.devices[of].address)
    }

    pub fn crash(&mut self, at: usize) {
        self.devices[at].role = Role::Off;
    }

    pub fn quit(&mut self, at: usize) {
        let now = self.now;
        self.devices[at].peer().into_iter().for_each(|peer| peer.leave(now));
    }

    pub fn cut(&mut self, a: usize, b: usize) {
        self.cuts.extend([(a, b), (b, a)]);
    }

    pub fn isolate(&mut self, at: usize) {
        (0..self.devices.len()).for_each(|other| self.cut(at, other));
    }

    pub fn hosts(&self) -> Vec<usize> {
        (0..self.devices.len())
            .filter(|&at| matches!(self.devices[at].role, Role::Host(_)))
            .collect()
    }

    /// For each device: itself if it hosts, or else the host that it follows.
    pub fn hosts_of_all(&mut self) -> Vec<Option<usize>> {
        let (hosts, count) = (self.hosts(), self.devices.len());
        let host_of = |at| hosts.iter().copied().find(|&host| at == host || self.follows(at, host));
        (0..count).map(host_of).collect()
    }

    #[track_caller]
    pub fn host(&mut self, at: usize) -> &mut Host {
        let Role::Host(host) = &mut self.devices[at].role else { panic!("{at} is no host") };
        host
    }

    #[track_caller]
    pub fn guest(&mut self, at: usize) -> &mut Guest {
        let Device { role, notices, .. } = &mut self.devices[at];
        let Role::Guest(guest) = role else { panic!("{at} is no guest: {:?}", ending(notices)) };
        guest
    }

    pub fn me(&mut self, at: usize) -> PlayerId {
        self.devices[at].peer().unwrap().me().unwrap()
    }

    /// As the device has it from its host, or from itself.
    pub fn state(&mut self, at: usize) -> Option<State> {
        match &mut self.devices[at].role {
            Role::Host(host) => Some(host.state().borrow().clone()),
            Role::Guest(guest) => guest.state(),
            Role::Off => None,
        }
    }

    /// Whether this device is seated by `host`, and has its match if that has started.
    pub fn follows(&mut self, at: usize, host: usize) -> bool {
        let address = self.address(host, at);
        let Role::Guest(guest) = &mut self.devices[at].role else { return false };
        let Some(lobby) = guest.lobby().filter(|_| !guest.is_reconnecting()) else { return false };
        guest.host_address() == Some(address) && (!lobby.started || guest.state().is_some())
    }

    pub fn ending(&self, at: usize) -> Option<Ending> {
        ending(&self.devices[at].notices)
    }

    pub fn run(&mut self, duration: Duration) {
        let (start, end) = (self.now, self.now + duration);
        loop {
            for from in 0..self.devices.len() {
                let now = self.now;
                for (address, datagram) in self.devices[from].turn(now, now == start) {
                    let to = (0..self.devices.len()).find(|&to| self.address(to, from) == address);
                    if let Some(to) = to.filter(|&to| !self.cuts.contains(&(from, to))) {
                        let sender = self.address(from, to);
                        self.devices[to].inbox.push(now, (sender, datagram));
                    }
                }
            }
            if self.now >= end {
                return;
            }
            let due = self.devices.iter_mut().filter(|device| !device.asleep).flat_map(|device| {
                [device.inbox.next_due(), device.peer().map(|peer| peer.next_wake())]
            });
            let next = due.flatten().fold(end, Duration::min);
            self.now = next.max(self.now + Duration::from_millis(1)).min(end);
        }
    }

    /// How long it took.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) -> Duration {
        let start = self.now;
        while !done(self) {
            let seed = self.seed;
            assert!(self.now < start + seconds(90), "seed {seed}: it never came about that {what}");
            self.run(Duration::from_millis(20));
        }
        self.now - start
    }
}
