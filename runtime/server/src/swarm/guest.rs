//! One of a swarm: a drone with a socket of its own, as a real guest has.

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use kumpu_socket::Socket;
use kumpu_sync::{Destination, Drone, Ending, Flight, Hangar};

use super::tally::Tally;
use super::{Addresses, Plan};
use crate::link::{Inlet, Outlet};

/// Times in a row that a guest lets itself be sent to another server.
const MAX_MOVES: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Joining,
    Seated,
    Out,
}

pub(super) struct Guest {
    drone: Drone,
    inlet: Inlet,
    outlet: Outlet,
    name: String,
    seed: [u8; 32],
    pub stage: Stage,
    /// The time under which it is in the swarm's timetable.
    pub due: Duration,
    has_joined: bool,
    moves: u32,
    /// What the tally has had from it, and when.
    counted: (Flight, Duration),
}

impl Guest {
    pub fn new(now: Duration, name: String, socket: Socket, plan: &Plan, hangar: &Hangar) -> Self {
        let (seed, to) = (rand::random(), destination(plan.addresses.clone(), &plan.room));
        Self {
            drone: Drone::new(now, to, &name, seed, hangar),
            outlet: Outlet::new(socket.sender(), plan.link),
            inlet: Inlet::new(socket, plan.link),
            stage: Stage::Joining,
            due: Duration::MAX,
            has_joined: false,
            moves: 0,
            counted: (Flight::default(), now),
            name,
            seed,
        }
    }

    pub fn turn(&mut self, now: Duration, has_mail: bool, tally: &mut Tally) {
        if has_mail || self.inlet.next_due().is_some_and(|due| due <= now) {
            self.inlet.receive(now, |from, datagram| self.drone.handle(now, from, datagram));
        }
        self.drone.update(now);
        self.outlet.send(now, || self.drone.poll_transmit());
        if self.stage == Stage::Joining && self.drone.is_seated() {
            self.count(now, tally);
            tally.counts.joined += u32::from(!std::mem::replace(&mut self.has_joined, true));
            (self.stage, self.moves) = (Stage::Seated, 0);
        }
    }

    /// Follows the drone to another server, or else notes why it is out, if it is.
    pub fn take_ending(
        &mut self,
        now: Duration,
        hangar: &Hangar,
        known: &mut Addresses,
        tally: &mut Tally,
    ) {
        let Some(ending) = self.drone.ending().filter(|_| self.stage != Stage::Out) else { return };
        let ending = ending.clone();
        self.count(now, tally);
        match ending {
            Ending::Moved { address, room } if self.moves < MAX_MOVES => {
                let look_up =
                    |text: &String| text.to_socket_addrs().into_iter().flatten().collect();
                let there = known.entry(address).or_insert_with_key(look_up).clone();
                self.drone =
                    Drone::new(now, destination(there, &room), &self.name, self.seed, hangar);
                (self.stage, self.counted) = (Stage::Joining, (Flight::default(), now));
                self.moves += 1;
                tally.counts.moved += 1;
            }
            _ => {
                self.stage = Stage::Out;
                tally.note_ending(&ending, self.has_joined);
            }
        }
    }

    pub fn count(&mut self, now: Duration, tally: &mut Tally) {
        let (before, since) = std::mem::replace(&mut self.counted, (self.drone.flight(), now));
        let time_seated = if self.stage == Stage::Seated { now - since } else { Duration::ZERO };
        tally.note(&self.counted.0, &before, time_seated);
    }

    pub fn leave(&mut self, now: Duration) {
        self.stage = Stage::Out;
        self.drone.leave(now);
    }

    /// Nothing, once it has said all that it has to.
    pub fn next_wake(&self) -> Option<Duration> {
        let own = (!self.drone.is_done()).then(|| self.drone.next_wake());
        [own, self.inlet.next_due(), self.outlet.next_due()].into_iter().flatten().min()
    }
}

fn destination(candidates: Vec<SocketAddr>, room: &str) -> Destination {
    Destination { candidates, room: room.to_owned(), ..Destination::default() }
}
