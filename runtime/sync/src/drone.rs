//! A guest for load tests. It speaks the whole protocol and decodes every snapshot, but runs no
//! script and no physics, so that one process can be thousands.

mod hangar;
mod pilot;

use std::net::SocketAddr;
use std::time::Duration;

pub use hangar::Hangar;
use kumpu_net::{Bytes, Channel, Endpoint, Event, Identity};
use pilot::Pilot;

use crate::device::derive_seed;
use crate::guest::download::{Download, Step};
use crate::lane::{Lane, decode};
use crate::wire::{Hello, MAX_TO_GUEST, Received, Report, Stamp, ToGuest, ToHost};
use crate::{Destination, Ending, Stats};

/// How long a drone with no snapshot to answer stays quiet, and waits for its goodbye to be heard.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Drone {
    endpoint: Endpoint,
    lane: Lane,
    hangar: Hangar,
    download: Download,
    received: Received<(), ()>,
    pilot: Pilot,
    report: Report,
    owes_report: bool,
    is_ready: bool,
    is_seated: bool,
    leave_by: Option<Duration>,
    ending: Option<Ending>,
    is_over: bool,
    flight: Flight,
    last_snapshot: Option<Duration>,
    now: Duration,
}

/// What a drone has seen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flight {
    pub stats: Stats,
    /// The longest time between two snapshots, since [`Drone::flight`] was last asked.
    pub longest_gap: Duration,
    /// Datagrams of snapshots that could not be decoded.
    pub undecoded: u64,
}

impl Drone {
    /// Its identity and its input come from `seed`.
    pub fn new(
        now: Duration,
        to: Destination,
        name: &str,
        seed: [u8; 32],
        hangar: &Hangar,
    ) -> Self {
        let identity = Identity::from_secret(derive_seed(&seed, "identity", 0));
        let mut endpoint = Endpoint::new(identity, derive_seed(&seed, "endpoint", 0));
        let id = endpoint.connect(now, to.candidates, &to.room, to.key);
        let mut lane = Lane::new(id, MAX_TO_GUEST);
        let seats = vec![(crate::clean_name(name), false)];
        lane.send(&ToHost::Hello(Hello { seats, ..Hello::default() }));
        let mut download = Download::new(Box::new(hangar.clone()));
        download.agreed = true;
        Self {
            endpoint,
            lane,
            hangar: hangar.clone(),
            download,
            received: Received::default(),
            pilot: Pilot::new(derive_seed(&seed, "pilot", 0)),
            report: Report::default(),
            owes_report: false,
            is_ready: false,
            is_seated: false,
            leave_by: None,
            ending: None,
            is_over: false,
            flight: Flight::default(),
            last_snapshot: None,
            now,
        }
    }

    pub fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        self.endpoint.handle(now, from, datagram);
        self.take_net_events(now);
    }

    /// Call it after datagrams have come, and at [`Drone::next_wake`].
    pub fn update(&mut self, now: Duration) {
        self.now = now;
        if self.leave_by.is_some_and(|time| now >= time) || !self.lane.pump(now, &mut self.endpoint)
        {
            self.end(now, Ending::Lost);
        }
        let rtt = self.endpoint.rtt(self.lane.id).unwrap_or_default();
        if self.pilot.update(now, rtt) | std::mem::take(&mut self.owes_report) {
            self.report.sent_at = Stamp::of(self.pilot.ticks(now));
            for report in self.pilot.write(&self.report) {
                self.endpoint.send_unreliable(self.lane.id, &report);
            }
        }
        self.endpoint.flush(now);
        self.take_net_events(now);
    }

    pub fn next_wake(&self) -> Duration {
        let own = [self.pilot.next_wake(), self.leave_by].map(|at| at.filter(|_| !self.is_over));
        let due = own.into_iter().chain([self.endpoint.next_wake()]);
        due.flatten().fold(self.now + PATIENCE, Duration::min)
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        self.endpoint.poll_transmit()
    }

    pub fn is_seated(&self) -> bool {
        self.is_seated && !self.is_over
    }

    /// Why it is out of the match, unless it has left by itself. It never dials again.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    pub fn flight(&mut self) -> Flight {
        let (traffic, stats) = (self.endpoint.traffic(), &mut self.flight.stats);
        (stats.bytes_sent, stats.bytes_received) = (traffic.sent, traffic.received);
        stats.rtt = self.endpoint.rtt(self.lane.id).or(stats.rtt);
        Flight { longest_gap: std::mem::take(&mut self.flight.longest_gap), ..self.flight }
    }

    /// Keep driving it until it [`Drone::is_done`], so that the goodbye gets out.
    pub fn leave(&mut self, now: Duration) {
        if self.leave_by.is_none() {
            self.lane.send(&ToHost::Goodbye);
            self.leave_by = Some(if self.is_seated { now + PATIENCE } else { now });
        }
    }

    pub fn is_done(&self) -> bool {
        self.is_over && self.endpoint.is_idle()
    }

    fn end(&mut self, now: Duration, why: Ending) {
        if !std::mem::replace(&mut self.is_over, true) {
            self.endpoint.close(now, self.lane.id, Bytes::new());
            self.ending = self.leave_by.is_none().then_some(why);
        }
    }

    fn take_net_events(&mut self, now: Duration) {
        while let Some(event) = self.endpoint.poll_event() {
            let outcome = match event {
                Event::Connected { .. } => Ok(()),
                Event::Closed { why, .. } => Err(Ending::from(why)),
                Event::Message { channel: Channel::Messages, message, .. } => self.hear(&message),
                Event::Message { message, .. } => self.hear_chunk(&message),
                Event::Unreliable { payload, .. } => {
                    self.take_snapshot(now, &payload);
                    Ok(())
                }
            };
            outcome.unwrap_or_else(|why| self.end(now, why));
        }
    }

    fn hear(&mut self, piece: &[u8]) -> Result<(), Ending> {
        match self.lane.receive(piece)? {
            Some(ToGuest::Release(release)) => {
                self.download.take(release, None)?;
                self.fetch()?;
            }
            Some(ToGuest::Seated(_)) => self.is_seated = true,
            Some(ToGuest::Large(payload)) => {
                let (header, keys) = self.received.receive(&payload, true)?;
                keys.into_iter().for_each(|key| self.lane.send(&ToHost::Got(key, header.tick)));
            }
            _ => {}
        }
        Ok(())
    }

    fn hear_chunk(&mut self, message: &[u8]) -> Result<(), Ending> {
        if self.download.add(&decode(message)?)? { self.fetch() } else { Ok(()) }
    }

    fn fetch(&mut self) -> Result<(), Ending> {
        self.download.shelve();
        match self.download.next_step().map_err(Ending::BadGame)? {
            Step::Want(hashes) => self.lane.send(&ToHost::Want(hashes)),
            Step::Run { version, epoch, .. } => {
                let schema = self.hangar.schema(&version).map_err(Ending::BadGame)?;
                self.pilot.switch(schema, version.manifest().tick_rate);
                self.report.epoch = epoch;
                if !std::mem::replace(&mut self.is_ready, true) {
                    self.lane.send(&ToHost::Ready);
                }
            }
            Step::Wait | Step::Ask(_) => {}
        }
        Ok(())
    }

    fn take_snapshot(&mut self, now: Duration, payload: &[u8]) {
        let Ok((header, _)) = self.received.receive(payload, false) else {
            return self.flight.undecoded += 1;
        };
        self.report.note(header.sequence);
        self.owes_report = true;
        if let Some(head) = header.head {
            self.flight.stats.snapshots += 1;
            let gap = now - self.last_snapshot.replace(now).unwrap_or(now);
            self.flight.longest_gap = self.flight.longest_gap.max(gap);
            self.pilot.hear(now, header.tick, head.taken.first().copied().unwrap_or(0));
        }
    }
}
