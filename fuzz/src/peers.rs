//! A real host with a guest that says anything, and a real guest with such a host.
//!
//! An input is one side of a conversation, as it is inside the encryption. Both peers are seeded
//! and follow a plot, so a recording of an honest match fits them step by step.

use std::collections::BTreeMap;
use std::iter::from_fn;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::{Bytes, Channel, ConnectionId, Endpoint, Event, Identity, MAX_UNRELIABLE};
use kumpu_sim::{Input, Options, Request, Say, Value, Vec3, Who};
use kumpu_sync::{Destination, Driver, Guest, Host, Peer, SeatWish, Setup};

use crate::Target;
use crate::datagrams::endpoint;
use crate::game::{MISSING, VERSIONS, assert_finite};
use crate::steps::{address, split, step};

pub const HOST: Target = Target { name: "host", run: run_host, seeds: || vec![record().to_host] };
pub const GUEST: Target =
    Target { name: "guest", run: run_guest, seeds: || vec![record().to_guest] };

/// The low two bits of a step. The others of a wait are how many ticks more than one it lasts.
const MESSAGE: u8 = 0;
const FILE: u8 = 1;
const UNRELIABLE: u8 = 2;
const WAIT: u8 = 3;

const HOST_PARTY: u8 = 1;
const GUEST_PARTY: u8 = 2;
const TICK: Duration = Duration::from_micros(16_667);
const PLOT_TICKS: u32 = 27;
const MAX_TICKS: u32 = 3 * PLOT_TICKS;

/// A peer, and the far end of its connection.
struct Line<P> {
    peer: P,
    end: Endpoint,
    id: Option<ConnectionId>,
    tick: u32,
    plot: fn(&mut P, u32, Duration),
    /// The steps that the peer has said.
    said: Vec<(u8, Bytes)>,
}

impl<P: Peer> Line<P> {
    fn new(peer: P, end: Endpoint, plot: fn(&mut P, u32, Duration)) -> Self {
        let mut line = Self { peer, end, id: None, tick: 0, plot, said: Vec::new() };
        (0..3).for_each(|_| line.exchange());
        line
    }

    fn now(&self) -> Duration {
        TICK * self.tick
    }

    fn take(&mut self, kind: u8, bytes: &[u8]) {
        let id = self.id.expect("the handshake is honest");
        match kind & 3 {
            MESSAGE => self.end.send(id, Channel::Messages, bytes.to_vec().into()),
            FILE => self.end.send(id, Channel::Files, bytes.to_vec().into()),
            UNRELIABLE => self.end.send_unreliable(id, &bytes[..bytes.len().min(MAX_UNRELIABLE)]),
            _ => (0..=u32::from(kind >> 2).min(MAX_TICKS - self.tick)).for_each(|_| self.wait()),
        }
    }

    fn wait(&mut self) {
        if self.tick < MAX_TICKS {
            self.tick += 1;
            let now = self.now();
            (self.plot)(&mut self.peer, self.tick, now);
            self.exchange();
        }
    }

    fn exchange(&mut self) {
        // Each end takes the other for the host, which matters only to the one that dials.
        let (now, other) = (self.now(), address(HOST_PARTY));
        self.end.flush(now);
        while let Some((_, datagram)) = self.end.poll_transmit() {
            self.peer.handle(now, other, &datagram);
        }
        self.peer.update(now);
        while let Some((_, datagram)) = self.peer.poll_transmit() {
            self.end.handle(now, other, &datagram);
        }
        while let Some(event) = self.end.poll_event() {
            match event {
                Event::Connected { id, .. } => self.id = Some(id),
                Event::Message { channel, message, .. } => self.said.push((channel as u8, message)),
                Event::Unreliable { payload, .. } => self.said.push((UNRELIABLE, payload)),
                _ => {}
            }
        }
    }

    fn follow(mut self, input: &[u8]) -> (P, Duration) {
        split(input).for_each(|(kind, bytes)| self.take(kind, bytes));
        self.wait();
        let now = self.now();
        (self.peer, now)
    }

    /// Gives `other` what this peer has said, and a tick to act on it. Returns those steps.
    fn tell(&mut self, other: &mut Line<impl Peer>) -> Vec<u8> {
        let steps = self.said.drain(..).chain([(WAIT, Bytes::new())]);
        let told = steps.inspect(|(kind, bytes)| other.take(*kind, bytes));
        told.flat_map(|(kind, bytes)| step(kind, &bytes)).collect()
    }
}

fn setup(party: u8) -> Setup {
    Setup {
        identity: Identity::from_secret([party; 32]),
        seed: [party; 32],
        options: Options::default(),
        seats: vec![SeatWish { name: format!("Player {party}"), driver: Driver::Person }],
    }
}

fn host() -> Line<Host> {
    let host = Host::new(Duration::ZERO, VERSIONS[0].clone(), setup(HOST_PARTY));
    let mut end = endpoint(GUEST_PARTY);
    end.connect(Duration::ZERO, vec![address(HOST_PARTY)], "", None);
    Line::new(host.expect("the game is sound"), end, |host, tick, now| match tick {
        4 => host.start(now),
        20 => drop(host.reload(VERSIONS[1].clone())),
        24 => host.leave(now),
        _ => {}
    })
}

fn guest() -> Line<Guest> {
    let files = VERSIONS[0].files().iter().filter(|(path, _)| *path != MISSING);
    let shelf: BTreeMap<_, _> = files.map(|(_, file)| (file.hash, file.clone())).collect();
    let to = Destination { candidates: vec![address(HOST_PARTY)], ..Destination::default() };
    let mut guest = Guest::new(Duration::ZERO, to, setup(GUEST_PARTY), Box::new(shelf));
    guest.agree(Duration::ZERO);
    guest.watch_state(8);
    guest.record();
    let mut end = endpoint(HOST_PARTY);
    end.listen();
    Line::new(guest, end, |guest, tick, now| {
        look(guest, now);
        let forward = Value::Vector(Vec3::Z);
        if tick == 10 {
            let held = vec![("steer".into(), forward.clone()), ("note".into(), "hei".into())];
            guest.input(Input { held, pulses: vec![("poke".into(), forward)] });
        } else if tick == 12 {
            let args =
                vec!["here".into(), forward, Value::List(Arc::new(vec![Value::Number(1.0)]))];
            guest.request(now, Request::Call { name: "mark".into(), args });
            guest.request(now, Request::Say(Say::Text("hello there".into())));
        }
    })
}

/// Does what a screen does, and checks that it is given only numbers that can be drawn.
pub fn look(peer: &mut impl Peer, now: Duration) {
    if let Some(sight) = peer.sight(now) {
        assert_finite(&sight.state.borrow());
    }
    peer.take_events();
    from_fn(|| peer.poll_notice()).for_each(drop);
}

/// Whether the match got through the whole plot.
fn has_played(host: &mut Host, now: Duration) -> bool {
    look(host, now);
    let state = host.state().borrow().to_json();
    state["state"]["marks"]["here"].is_object() && state["state"]["ticks"].as_f64() > Some(20.0)
}

fn run_host(input: &[u8]) -> bool {
    let (mut host, now) = host().follow(input);
    has_played(&mut host, now)
}

fn run_guest(input: &[u8]) -> bool {
    let (mut guest, now) = guest().follow(input);
    look(&mut guest, now);
    guest.carry_on();
    guest.take_throne(now).is_some_and(|mut heir| {
        (1..=3).for_each(|tick| heir.update(now + TICK * tick));
        has_played(&mut heir, now + TICK * 3)
    })
}

#[derive(Default)]
pub struct Recording {
    to_host: Vec<u8>,
    to_guest: Vec<u8>,
    pub replay: Vec<u8>,
    pub players: Vec<Who>,
}

pub fn record() -> Recording {
    let (mut host, mut guest, mut recording) = (host(), guest(), Recording::default());
    for tick in 0..PLOT_TICKS {
        if tick == 16 {
            let state = host.peer.state().borrow();
            recording.players = state.players.iter().map(|player| (*player.who).clone()).collect();
        }
        recording.to_host.extend(guest.tell(&mut host));
        recording.to_guest.extend(host.tell(&mut guest));
    }

    Recording { replay: guest.peer.take_recording(), ..recording }
}
