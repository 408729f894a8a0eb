//! The load test: many guests in one thread, over real sockets and real encrypted connections.

mod guest;
mod tally;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::thread;
use std::time::{Duration, Instant};

use guest::{Guest, Stage};
use kumpu_net::Link;
use kumpu_socket::{Socket, SocketId, Waiter};
use kumpu_sync::Hangar;
use rustc_hash::FxHashMap;
pub use tally::Findings;
use tally::Tally;

use crate::link::NAP;

/// Guests set off this far apart, and only so many may be on their way to a seat at once.
const LAUNCH_EVERY: Duration = Duration::from_millis(4);
const MAX_JOINING: usize = 64;
/// A swarm whose turn took longer than this is behind. More guests would only bury it, since a host
/// sends more to those who answer late.
const BEHIND: Duration = Duration::from_millis(40);
const REPORT_EVERY: Duration = Duration::from_secs(1);
/// The longest sleep, after which more guests may set off, or a wish to stop be noticed.
const GLANCE: Duration = Duration::from_millis(20);
const PARTING: Duration = Duration::from_secs(2);

pub struct Plan {
    /// Of one server or host. The first to answer is used.
    pub addresses: Vec<SocketAddr>,
    /// Empty for quick-join, and for a player's host.
    pub room: String,
    pub players: u32,
    /// From the first dial to the goodbyes.
    pub time: Duration,
    pub bind: IpAddr,
    /// A bad link to simulate, for each guest.
    pub link: Link,
    /// Each guest has a number after it.
    pub name: String,
}

/// Names that servers have sent guests to, each looked up once.
type Addresses = HashMap<String, Vec<SocketAddr>>;

struct Swarm {
    waiter: Waiter,
    began: Instant,
    hangar: Hangar,
    guests: Vec<Guest>,
    by_socket: FxHashMap<SocketId, usize>,
    /// An entry counts only if its guest is still due then.
    timetable: BinaryHeap<Reverse<(Duration, usize)>>,
    joining: usize,
    next_launch: Duration,
    last_turn: Duration,
    known: Addresses,
    tally: Tally,
}

/// Tells `report` its findings each second, and returns the last. It ends when the plan's time is
/// up, when every guest is out, or when `should_stop` says so. Each guest takes a file descriptor.
pub fn run(
    plan: &Plan,
    mut should_stop: impl FnMut() -> bool,
    mut report: impl FnMut(&Findings),
) -> io::Result<Findings> {
    let mut swarm = Swarm::new()?;
    let (mut next_report, mut launched) = (REPORT_EVERY, Ok(()));
    while swarm.now() < plan.time && !should_stop() && launched.is_ok() {
        launched = swarm.launch(plan);
        if swarm.timetable.is_empty() && swarm.guests.len() >= swarm.wanted(plan) {
            break;
        }
        swarm.turn(next_report.min(plan.time));
        if swarm.now() >= next_report && swarm.now() < plan.time {
            report(&swarm.findings(plan, false));
            next_report = (next_report + REPORT_EVERY).max(swarm.now() + REPORT_EVERY / 2);
        }
    }
    let findings = swarm.findings(plan, true);
    swarm.leave();
    launched.map(|()| findings)
}

impl Swarm {
    fn new() -> io::Result<Self> {
        Ok(Self {
            waiter: Waiter::new()?,
            began: Instant::now(),
            hangar: Hangar::default(),
            guests: Vec::new(),
            by_socket: FxHashMap::default(),
            timetable: BinaryHeap::new(),
            joining: 0,
            next_launch: Duration::ZERO,
            last_turn: Duration::ZERO,
            known: Addresses::new(),
            tally: Tally::default(),
        })
    }

    fn now(&self) -> Duration {
        self.began.elapsed()
    }

    /// The first guest goes alone, so that the game is fetched once. If it gets no seat, none would.
    fn wanted(&self, plan: &Plan) -> usize {
        if self.tally.counts.joined == 0 { 1 } else { plan.players as usize }
    }

    fn launch(&mut self, plan: &Plan) -> io::Result<()> {
        let wanted = self.wanted(plan);
        let (now, arrears) = (self.now(), BEHIND.saturating_sub(self.last_turn));
        self.next_launch = self.next_launch.max(now.saturating_sub(arrears));
        while self.guests.len() < wanted && self.joining < MAX_JOINING && self.next_launch <= now {
            self.next_launch += LAUNCH_EVERY;
            let socket = Socket::bind(&self.waiter.registry(), (plan.bind, 0).into())?;
            let at = self.guests.len();
            self.by_socket.insert(socket.id(), at);
            let name = format!("{} {}", plan.name, at + 1);
            self.guests.push(Guest::new(self.now(), name, socket, plan, &self.hangar));
            self.joining += 1;
            self.drive(at, false);
        }
        Ok(())
    }

    /// Waits for something to do, but not past `until`, and does it.
    fn turn(&mut self, until: Duration) {
        let due = self.timetable.peek().map_or(until, |&Reverse((due, _))| due.min(until));
        self.waiter.wait(Some(due.saturating_sub(self.now()).min(GLANCE)));
        let now = self.now();
        let ready: Vec<_> = self.waiter.ready().map(|id| self.by_socket[&id]).collect();
        ready.into_iter().for_each(|at| self.drive(at, true));
        let mut due = Vec::new();
        while let Some(&Reverse((time, at))) = self.timetable.peek().filter(|it| it.0.0 <= now) {
            self.timetable.pop();
            if self.guests[at].due == time {
                self.guests[at].due = Duration::MAX;
                due.push(at);
            }
        }
        due.into_iter().for_each(|at| self.drive(at, false));
        self.last_turn = self.now() - now;
        self.tally.note_turn(self.last_turn);
        thread::sleep(NAP.saturating_sub(self.last_turn));
    }

    fn drive(&mut self, at: usize, has_mail: bool) {
        let (now, guest) = (self.now(), &mut self.guests[at]);
        self.joining -= usize::from(guest.stage == Stage::Joining);
        guest.turn(now, has_mail, &mut self.tally);
        guest.take_ending(now, &self.hangar, &mut self.known, &mut self.tally);
        self.joining += usize::from(guest.stage == Stage::Joining);
        // Waking too early costs less than moving an entry.
        if let Some(wake) = guest.next_wake().filter(|&wake| wake < guest.due) {
            guest.due = wake;
            self.timetable.push(Reverse((wake, at)));
        }
    }

    fn findings(&mut self, plan: &Plan, last: bool) -> Findings {
        let now = self.now();
        self.guests.iter_mut().for_each(|guest| guest.count(now, &mut self.tally));
        let seated = self.guests.iter().filter(|guest| guest.stage == Stage::Seated).count();
        let findings = self.tally.findings(now, last);
        let waiting = plan.players - findings.joined - findings.refused;
        Findings { seated: seated as u32, waiting, ..findings }
    }

    fn leave(&mut self) {
        for at in 0..self.guests.len() {
            let now = self.now();
            self.guests[at].leave(now);
            self.drive(at, false);
        }
        let until = self.now() + PARTING;
        while self.now() < until && self.guests.iter().any(|guest| guest.next_wake().is_some()) {
            self.turn(until);
        }
    }
}
