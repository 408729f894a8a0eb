//! Replays: a match as one seat saw it, to be watched again.
//!
//! A replay holds snapshots and not inputs. So it gives away nothing that its recorder could not
//! see, and plays the same in a later Kumpu whose physics differs.

mod format;
mod recorder;

use std::cell::RefCell;
use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use format::{Frame, Tape};
use kumpu_net::Bytes;
use kumpu_pack::{Problem, Version};
use kumpu_sim::{Event, Input, Options, PlayerId, Request, Schema, Shared, Sight, Sim, State};
pub(crate) use recorder::Recorder;

use crate::backlog::Backlog;
use crate::guest::events::unpack;
use crate::guest::replica::{Replica, placed};
use crate::guest::track::Moment;
use crate::notices::{Notices, StateWatch};
use crate::{Lobby, Notice, Peer, Seat, Stats};

/// How often a replay that nobody watches moves on.
const STEP: Duration = Duration::from_millis(16);

pub struct Replay {
    tape: Tape,
    options: Options,
    sim: Sim,
    replica: Replica,
    /// The next frame to take.
    next: usize,
    position: Duration,
    /// When `position` was last brought up to date.
    now: Option<Duration>,
    paused: bool,
    has_left: bool,
    lobby: Lobby,
    events: Backlog,
    shown: Shared,
    watch: StateWatch,
    notices: Notices,
    stats: Stats,
}

impl Replay {
    /// A file that was cut off plays as far as it goes.
    pub fn open(bytes: Vec<u8>, options: Options) -> Result<Self, Problem> {
        let tape = Tape::read(&bytes).map_err(|cause| Problem::new("the replay", cause))?;
        let sim = Sim::new(&tape.versions[tape.frames[0].version], &options)?;
        let shown = Rc::new(RefCell::new(State::new(sim.schema())));
        let (replica, next, position, now, paused, has_left) = Default::default();
        let (lobby, events, watch, notices, stats) = Default::default();
        let mut replay = Self {
            tape,
            options,
            sim,
            replica,
            next,
            position,
            now,
            paused,
            has_left,
            lobby,
            events,
            shown,
            watch,
            notices,
            stats,
        };
        replay.catch_up(true);
        Ok(replay)
    }

    pub fn length(&self) -> Duration {
        self.tape.frames.last().map(|frame| frame.at).unwrap_or_default()
    }

    pub fn position(&self) -> Duration {
        self.position
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn is_over(&self) -> bool {
        self.position >= self.length()
    }

    pub fn set_paused(&mut self, now: Duration, paused: bool) {
        self.update(now);
        self.paused = paused;
    }

    /// Events on the way are skipped.
    pub fn seek(&mut self, now: Duration, position: Duration) {
        (self.position, self.now) = (position.min(self.length()), Some(now));
        let frames = &self.tape.frames
            [..self.tape.frames.partition_point(|frame| frame.at < self.position).max(1)];
        (self.next, self.replica) =
            (frames.iter().rposition(|frame| frame.is_whole).unwrap_or(0), Replica::default());
        self.catch_up(false);
    }

    /// Takes frames until one lies at or past the position, so that there are two to blend.
    fn catch_up(&mut self, aloud: bool) {
        let is_behind = |replay: &Self| {
            replay.replica.is_empty() || replay.tape.frames[replay.next - 1].at < replay.position
        };
        let taken = self.next;
        while self.next < self.tape.frames.len() && (self.next == 0 || is_behind(self)) {
            self.next += 1;
            if let Err(problem) = self.take_frame(aloud) {
                self.notices.output(vec![kumpu_sim::Output::Error(problem)]);
            }
        }
        if self.next != taken {
            self.tell_of_players();
        }
    }

    fn take_frame(&mut self, aloud: bool) -> Result<(), Problem> {
        let Frame { version, beat, objects, events, .. } = &self.tape.frames[self.next - 1];
        let (epoch, version) = (*version as u32, &self.tape.versions[*version]);
        let damaged = |_| Problem::new("the replay", "a part of it is damaged, and was skipped");
        let is_new = !Arc::ptr_eq(version, self.sim.version());
        if is_new {
            let sim = Sim::new(version, &self.options)?;
            self.replica.switch(&self.sim, &sim);
            self.sim = sim;
        }
        self.replica.receive(objects, true).map_err(damaged)?;
        let tick = self.replica.state(&self.sim, epoch, *beat).tick;
        if is_new {
            self.notices.push(Notice::Reloaded { tick, version: version.hash() });
        }
        if aloud {
            self.stats.snapshots += 1;
            self.stats.ticks = beat.0 - self.tape.frames[0].beat.0;
            if self.watch.is_due(tick) {
                self.notices
                    .push(Notice::State(self.replica.confirmed(&self.sim, epoch, *beat).to_json()));
            }

            for event in events {
                self.events.push(unpack(event).map_err(damaged)?.open(&self.sim));
            }
        }
        Ok(())
    }

    fn frame(&self) -> &Frame {
        &self.tape.frames[self.next - 1]
    }

    fn tell_of_players(&mut self) {
        let (epoch, beat) = (self.frame().version as u32, self.frame().beat);
        let seat = |player: &kumpu_sim::Player| Seat::of(&player.who);
        let seats = self.replica.state(&self.sim, epoch, beat).players.iter().map(seat).collect();
        let lobby = Lobby {
            seats,
            started: true,
            locked: true,
            ..Lobby::of(self.sim.version().manifest())
        };
        self.lobby.replace(lobby).into_iter().for_each(|notice| self.notices.push(notice));
    }
}

impl Peer for Replay {
    fn handle(&mut self, _: Duration, _: SocketAddr, _: &[u8]) {}

    fn update(&mut self, now: Duration) {
        let elapsed =
            self.now.replace(now).map_or(Duration::ZERO, |before| now.saturating_sub(before));
        if !self.paused && !self.is_over() {
            self.position = (self.position + elapsed).min(self.length());
            self.catch_up(true);
        }
    }

    fn next_wake(&self) -> Duration {
        self.now.unwrap_or_default()
            + if self.paused || self.is_over() { Duration::from_secs(1) } else { STEP }
    }

    fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        None
    }

    fn poll_notice(&mut self) -> Option<Notice> {
        self.notices.pop()
    }

    fn lobby(&self) -> Option<&Lobby> {
        Some(&self.lobby)
    }

    fn game(&self) -> Option<(&Arc<Version>, &Arc<Schema>)> {
        Some((self.sim.version(), self.sim.schema()))
    }

    fn me(&self) -> Option<PlayerId> {
        self.tape.me
    }

    fn sight(&mut self, _: Duration) -> Option<Sight> {
        let (manifest, frame) = (self.sim.version().manifest(), self.frame());
        let (epoch, beat, early) = (
            frame.version as u32,
            frame.beat,
            frame.at.saturating_sub(self.position).as_secs_f64(),
        );
        let tick_rate = f64::from(manifest.tick_rate);
        let interval = tick_rate / f64::from(manifest.send_rate);
        let moment = Moment { tick: beat.0 as f64 - early * tick_rate, tick_rate, interval };
        let mut state = self.replica.state(&self.sim, epoch, beat);
        state.time -= early;
        let entities = self
            .replica
            .entities()
            .map(|(entity, track)| placed(entity, track.at(moment, |_, _| None)));
        self.shown.borrow_mut().follow(&state, entities);
        Some(Sight {
            state: self.shown.clone(),
            me: self.tape.me.filter(|&me| state.player(me).is_some()),
        })
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.events.take()
    }

    fn input(&mut self, _: Input) {}

    fn request(&mut self, now: Duration, request: Request) {
        if request == Request::Leave {
            self.leave(now);
        }
    }

    fn watch_state(&mut self, every: u64) {
        self.watch = StateWatch::every(every);
    }

    fn record(&mut self) {}

    fn take_recording(&mut self) -> Vec<u8> {
        Vec::new()
    }

    fn leave(&mut self, _: Duration) {
        self.has_left = true;
    }

    fn is_done(&self) -> bool {
        self.has_left
    }

    fn stats(&self) -> Stats {
        self.stats
    }
}
