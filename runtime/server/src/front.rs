//! The front: the one thread that reads the socket. It shakes hands, decides where each newcomer
//! goes, and from then on only queues their datagrams for their room, which decrypts and answers.

mod door;
mod floor;
mod others;
mod placing;
mod reception;
mod rooms;

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::Duration;

pub(crate) use door::Door;
use floor::Floor;
use kumpu_net::code::RoomCode;
use kumpu_net::discovery::Advert;
use kumpu_net::{Endpoint, Route, route_of};
use kumpu_socket::{Sender, Socket, Waiter};
use kumpu_store::ServerEntry;
use others::Others;
use reception::Staying;
use tokio::sync::oneshot;

use crate::link::{NAP, Outlet};
use crate::room::Roster;
use crate::shared::{Pulse, Shared};

const SWEEP_EVERY: Duration = Duration::from_secs(1);
const MAX_STRANGERS: usize = 8_192;

pub(crate) enum Letter {
    Roster(RoomCode, Roster),
    /// A connection in that room is over.
    Freed(RoomCode, Route),
    /// With the reason, if the room failed.
    Ended(RoomCode, Result<(), String>),
    /// Asks how the directory should list this server.
    Post(oneshot::Sender<ServerEntry>),
    /// The other servers, and when the directory was asked.
    Listing(Vec<ServerEntry>, Duration),
    Drain,
    Stop,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Open,
    /// No new players. Matches go on until they are deserted, or until the time is up.
    Draining {
        until: Duration,
    },
    /// Every room has been told to close.
    Stopping {
        until: Duration,
    },
}

pub(crate) struct Front {
    shared: Arc<Shared>,
    endpoint: Endpoint,
    sender: Sender,
    outlet: Outlet,
    floor: Floor,
    others: Others,
    /// Datagrams for no room. A handshake costs far more than a datagram that is only passed
    /// on, so these wait, and get a millisecond between two readings of the socket.
    strangers: VecDeque<(SocketAddr, Vec<u8>)>,
    /// The oldest first.
    staying: VecDeque<Staying>,
    advertised: String,
    phase: Phase,
    next_sweep: Duration,
}

impl Front {
    pub fn new(shared: Arc<Shared>, door: &Door) -> Self {
        let config = &shared.config;
        let mut endpoint = Endpoint::new(config.identity.clone(), rand::random());
        endpoint.listen_for_crowds();
        Self {
            endpoint,
            sender: door.sender().clone(),
            outlet: Outlet::new(door.sender(), config.link),
            floor: Floor::default(),
            others: Others::default(),
            strangers: VecDeque::new(),
            staying: VecDeque::new(),
            advertised: config.advertise.clone().unwrap_or_else(|| door.address.to_string()),
            phase: Phase::Open,
            next_sweep: Duration::ZERO,
            shared,
        }
    }

    /// Returns when the server has drained or stopped.
    pub fn run(mut self, mut door: Door, mut waiter: Waiter, letters: &Receiver<Letter>) {
        loop {
            let now = self.shared.now();
            if now >= self.next_sweep {
                self.sweep(now, &mut door);
            }
            letters.try_iter().for_each(|letter| self.read(now, letter));
            let has_heard = |socket: &Socket| waiter.ready().any(|id| id == socket.id());
            let was_busy = self.turn(now, &mut door, has_heard);
            let deadline = match self.phase {
                Phase::Open => None,
                _ if self.is_empty() => return,
                Phase::Stopping { until } if now >= until => return,
                Phase::Draining { until } if now >= until => {
                    self.stop(now);
                    continue;
                }
                Phase::Draining { until } | Phase::Stopping { until } => Some(until),
            };
            if was_busy {
                thread::sleep((now + NAP).saturating_sub(self.shared.now()));
            }
            let links = [door.inlet.next_due(), self.outlet.next_due()];
            let strangers = (!self.strangers.is_empty()).then_some(now);
            let wakes = [deadline, strangers, self.endpoint.next_wake()].into_iter().chain(links);
            let wake = wakes.flatten().fold(self.next_sweep, Duration::min);
            waiter.wait(Some(wake.saturating_sub(self.shared.now())));
        }
    }

    fn is_empty(&self) -> bool {
        let has_answered_all = self.staying.iter().all(|it| it.doubt.is_none());
        self.floor.places.is_empty() && has_answered_all && self.outlet.next_due().is_none()
    }

    /// Says whether any datagram had come.
    fn turn(
        &mut self,
        now: Duration,
        door: &mut Door,
        has_heard: impl Fn(&Socket) -> bool,
    ) -> bool {
        let received = door.receive(now, has_heard, |from, datagram| {
            if !self.deliver(now, from, datagram) && self.strangers.len() < MAX_STRANGERS {
                self.strangers.push_back((from, datagram.to_vec()));
            }
        });
        while let Some((from, datagram)) = self.strangers.pop_front() {
            // The handshake just before it may have given it a room.
            if !self.deliver(now, from, &datagram) {
                self.endpoint.handle(now, from, &datagram);
                self.receive_newcomers(now);
            }
            if self.shared.now() >= now + NAP {
                break;
            }
        }
        self.endpoint.flush(now);
        self.receive_newcomers(now);
        let next = || self.endpoint.poll_transmit().or_else(|| door.announcer.poll_transmit());
        let sent = self.outlet.send(now, next);
        let totals = &mut self.shared.ledger.lock().totals;
        totals.summary.bytes_sent += sent;
        totals.summary.bytes_received += received;
        received > 0
    }

    /// Says whether the datagram was for a room.
    fn deliver(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) -> bool {
        let had_space =
            route_of(datagram).and_then(|it| self.floor.deliver(it, now, from, datagram));
        if had_space == Some(false) {
            self.shared.ledger.lock().totals.dropped += 1;
        }
        had_space.is_some()
    }

    fn read(&mut self, now: Duration, letter: Letter) {
        match letter {
            Letter::Roster(code, roster) => {
                if let Some(place) = self.floor.places.get_mut(&code) {
                    place.set_roster(roster);
                }
                self.review(&code);
            }
            Letter::Freed(code, route) => {
                if self.floor.disconnect(&code, route) {
                    self.endpoint.free(route);
                }
                self.review(&code);
            }
            Letter::Ended(code, outcome) => self.forget_room(&code, outcome),
            Letter::Post(reply) => drop(reply.send(self.posting())),
            Letter::Listing(others, as_of) => self.take_listing(now, others, as_of),
            Letter::Drain => self.drain(now),
            Letter::Stop => self.stop(now),
        }
    }

    fn sweep(&mut self, now: Duration, door: &mut Door) {
        self.next_sweep = now + SWEEP_EVERY;
        self.others.forget_if_stale(now);
        self.end_long_stays(now);
        self.sweep_rooms();
        self.show_pulse(now);
        door.announcer.set_advert(Advert {
            game: self.shared.game.clone(),
            host: "Server".into(),
            players: self.floor.players(),
            max_players: self.shared.config.limits.players,
            locked: self.phase != Phase::Open,
            started: false,
        });
    }

    fn show_pulse(&self, at: Duration) {
        let (players, is_draining) = (self.floor.players(), self.phase != Phase::Open);
        *self.shared.pulse.lock() = Pulse { at, players, is_draining };
    }
}
