//! A guest's loop in a running match: take snapshots, predict, and report.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use kumpu_sim::{PlayerId, Shared, Sim, State, Tick};

use super::clock::Clock;
use super::events::Events;
use super::prediction::Prediction;
use super::replica::Replica;
use super::screen::{Screen, Times, predicted_poses};
use super::track::Moment;
use crate::local::Local;
use crate::notices::{Notices, StateWatch};
use crate::replay::Recorder;
use crate::wire::{Epoch, Flags, Head, Malformed, Report, Stamp, ToHost};
use crate::{Notice, Stats};

/// Seconds that a guest runs ahead of its last snapshot. After that its screen stands still.
const MAX_AHEAD: f64 = 1.5;
/// Ticks in one update. A guest that is further behind has slept, and skips the rest.
const MAX_AT_ONCE: u64 = 15;
const STARVED: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Play {
    replica: Replica,
    clock: Option<Clock>,
    prediction: Prediction,
    pub screen: Screen,
    shown: Option<Shared>,
    pub events: Events,
    /// The newest snapshot of the running epoch whose head has come, and when.
    head: Option<(Tick, Head, Duration)>,
    is_new: bool,
    /// Whether the guest has had the whole match, and predicts.
    is_live: bool,
    report: Report,
    reported_at: Duration,
    owes_report: bool,
    pub watch: StateWatch,
    pub recorder: Option<Recorder>,
    pub stats: Stats,
    now: Duration,
}

impl Play {
    pub fn new(seats: usize) -> Self {
        Self { prediction: Prediction::new(seats), ..Self::default() }
    }

    /// For a new connection, to which the host sends all anew. The last picture stays until then.
    pub fn start_over(&mut self) {
        let (watch, stats, recorder) = (self.watch, self.stats, self.recorder.take());
        *self = Self {
            watch,
            stats,
            recorder,
            shown: self.shown.take(),
            now: self.now,
            ..Self::new(self.prediction.seats.len())
        };
    }

    pub fn is_starved(&self, now: Duration) -> bool {
        self.head.as_ref().is_some_and(|(.., at)| now > *at + STARVED)
    }

    pub fn next_tick(&self) -> Tick {
        self.prediction.tick
    }

    /// One that cannot be read is as good as lost: its baselines may have gone while it was late.
    pub fn receive(&mut self, now: Duration, payload: &[u8], game: Option<&(Sim, Epoch)>) {
        let Ok((header, _)) = self.replica.receive(payload, false) else { return };
        self.report.note(header.sequence);
        self.owes_report = true;
        let Some(head) = header.head else { return };
        self.stats.snapshots += 1;
        if game.is_some_and(|(_, epoch)| *epoch == header.epoch) {
            self.clock.iter_mut().for_each(|clock| clock.snapshot_came(now, header.tick, head.lag));
            if self.head.as_ref().is_none_or(|(newest, ..)| header.tick > *newest) {
                (self.head, self.is_new) = (Some((header.tick, head, now)), true);
            }
        }
    }

    pub fn receive_large(&mut self, payload: &[u8]) -> Result<Vec<ToHost>, Malformed> {
        let (header, keys) = self.replica.receive(payload, true)?;
        Ok(keys.into_iter().map(|key| ToHost::Got(key, header.tick)).collect())
    }

    /// Goes on under a new version at once, from the old one's data.
    pub fn switch(
        &mut self,
        now: Duration,
        sim: &mut Sim,
        old: Option<&Sim>,
        epoch: Epoch,
        locals: &[Local],
    ) {
        old.into_iter().for_each(|old| self.replica.switch(old, sim));
        let (tick, manifest) =
            (self.head.as_ref().map(|(tick, ..)| *tick), sim.version().manifest());
        if let Some((clock, tick)) =
            self.clock.as_mut().filter(|clock| !clock.suits(manifest)).zip(tick)
        {
            *clock = Clock::new(manifest, now, tick, self.stats.rtt.unwrap_or_default());
        }
        if let Some(tick) = tick.filter(|_| self.is_live) {
            let state = self.replica.confirmed(sim, epoch, tick);
            self.replay(sim, state, locals);
        }
    }

    pub fn confirmed(&mut self, sim: &Sim, epoch: Epoch) -> Option<State> {
        let (tick, ..) = self.head.as_ref().filter(|_| self.is_live)?;
        Some(self.replica.confirmed(sim, epoch, *tick))
    }

    /// Does what is due, and returns the reports to send.
    pub fn update(
        &mut self,
        now: Duration,
        rtt: Duration,
        sim: &mut Sim,
        epoch: Epoch,
        locals: &mut [Local],
        notices: &mut Notices,
    ) -> Vec<Vec<u8>> {
        (self.now, self.stats.rtt) = (now, Some(rtt));
        let Some((tick, _, came_at)) = self.head else { return Vec::new() };
        let clock = self
            .clock
            .get_or_insert_with(|| Clock::new(sim.version().manifest(), came_at, tick, rtt));
        clock.adjust(now);
        let (rate, interval) = (clock.rate(), clock.interval);
        let due = Tick(clock.ahead(now).min(tick.0 as f64 + MAX_AHEAD * rate) as u64).max(tick);
        let is_stalled = clock.ahead(now) >= due.0 as f64 + 1.0;
        // The clock has jumped, or we have slept.
        let lost_track = due.0 > self.prediction.tick.0 + MAX_AT_ONCE
            || self.prediction.tick.0 > due.0 + MAX_AT_ONCE;

        if std::mem::take(&mut self.is_new) || (lost_track && self.is_live) {
            if lost_track {
                self.prediction.tick = due;
            }
            self.take_snapshot(now, tick, sim, epoch, locals, notices);
        }
        if self.is_live {
            let me = locals.first().and_then(|local| local.player);
            self.events.release(tick, sim, locals, |event| {
                self.recorder.iter_mut().for_each(|recorder| recorder.event(event, me));
            });
        }
        let mut ticked = false;
        while self.is_live && self.prediction.tick < due {
            if locals.iter().any(|local| local.bot.is_some())
                && let Some(state) = self.show(None, sim, epoch, locals)
            {
                locals.iter_mut().for_each(|local| local.think(&state));
            }
            self.prediction
                .advance(sim, locals)
                .iter()
                .for_each(|event| self.events.predict(event, locals));
            self.stats.ticks += 1;
            ticked = true;
        }

        // The screen stands still in a long gap, but what the player does still counts.
        if self.is_live && !ticked && is_stalled {
            self.prediction.record(locals);
        }

        // Inputs go every tick until they are taken. With none, a report for each snapshot will do.
        let has_input = self.prediction.seats.iter().any(|pending| !pending.entries.is_empty());
        let waited = (now - self.reported_at.min(now)).as_secs_f64() * rate;
        let is_time = if ticked {
            has_input || self.owes_report || waited > interval + 0.5
        } else {
            waited > 2.0 * interval + 1.0
        };
        let Some(clock) = self
            .clock
            .as_ref()
            .filter(|_| is_time || (self.owes_report && !self.is_live && waited > 0.5))
        else {
            return Vec::new();
        };
        // An input takes effect in the tick after the picture that it answers.
        self.report.delay =
            Stamp::of((clock.ahead(now) - clock.behind(now) + 0.5).clamp(0.0, 1_000.0));
        (self.report.epoch, self.report.sent_at) = (epoch, clock.stamp(now));
        (self.reported_at, self.owes_report) = (now, false);
        self.report.write(
            &sim.schema().input,
            self.prediction.seats.iter().map(|pending| pending.entries.iter()),
        )
    }

    fn take_snapshot(
        &mut self,
        now: Duration,
        tick: Tick,
        sim: &mut Sim,
        epoch: Epoch,
        locals: &[Local],
        notices: &mut Notices,
    ) {
        let Some((_, head, _)) = &self.head else { return };
        self.prediction
            .seats
            .iter_mut()
            .zip(&head.taken)
            .for_each(|(pending, &taken)| pending.confirm(taken));
        self.is_live |= head.whole;
        let Some(times) = self.times(Some(now)).filter(|_| self.is_live) else { return };
        let before = predicted_poses(&self.prediction, &sim.state().borrow(), times);
        let state = self.replica.confirmed(sim, epoch, tick);
        if self.watch.is_due(state.tick) {
            notices.push(Notice::State(state.to_json()));
        }
        let me = locals.first().and_then(|local| local.player);
        self.recorder.iter_mut().for_each(|recorder| recorder.frame(sim.version(), &state, me));
        self.replay(sim, state, locals);
        let after = predicted_poses(&self.prediction, &sim.state().borrow(), times);
        if self.shown.is_some() {
            self.screen.measure(&before, &after, me);
            self.screen.ease(now, &before, &after, &self.replica, times);
        }
    }

    fn replay(&mut self, sim: &mut Sim, state: State, locals: &[Local]) {
        let predicted =
            self.replica.entities().filter(|(_, track)| track.flags().has(Flags::PREDICTED));
        self.prediction.replay(
            sim,
            state,
            predicted.map(|(entity, _)| entity.id).collect(),
            locals,
        );
    }

    /// For a picture at `now`, or with none for the end of the last predicted tick.
    fn times(&self, now: Option<Duration>) -> Option<Times> {
        let clock = self.clock.as_ref()?;
        let share = now
            .map_or(1.0, |now| (clock.ahead(now) - self.prediction.tick.0 as f64).clamp(0.0, 1.0));
        let behind = Moment {
            tick: clock.behind(now.unwrap_or(self.now)),
            tick_rate: clock.rate(),
            interval: clock.interval,
        };
        Some(Times { share: share as f32, behind })
    }

    pub fn show(
        &mut self,
        now: Option<Duration>,
        sim: &Sim,
        epoch: Epoch,
        locals: &[Local],
    ) -> Option<Shared> {
        self.clock.iter_mut().zip(now).for_each(|(clock, now)| clock.adjust(now));
        let Some(times) = self.times(now).filter(|_| self.is_live) else {
            return self.shown.clone();
        };
        let (mut state, predicted) =
            (self.replica.state(sim, epoch, self.prediction.tick), sim.state().borrow());
        if now.is_some() {
            let newest = self.head.as_ref().map_or(0, |(tick, ..)| tick.0);
            self.screen.quality.frames += 1;
            self.screen.quality.starved += u64::from(times.behind.tick > newest as f64);
        }
        state.time -= f64::from(1.0 - times.share) / times.behind.tick_rate;
        let mine: Vec<PlayerId> = locals.iter().filter_map(|local| local.player).collect();
        for player in state.players.iter_mut().filter(|player| mine.contains(&player.who.id)) {
            predicted.player(player.who.id).into_iter().for_each(|ahead| player.clone_from(ahead));
        }
        let entities = self.screen.entities(
            now.unwrap_or(self.now),
            &self.replica,
            &self.prediction,
            &predicted,
            &mine,
            times,
        );
        let shown =
            self.shown.get_or_insert_with(|| Rc::new(RefCell::new(State::new(sim.schema()))));
        shown.borrow_mut().follow(&state, entities);
        Some(shown.clone())
    }

    pub fn next_wake(&self) -> Option<Duration> {
        let clock = self.clock.as_ref()?;
        let next = clock.when(Tick(self.prediction.tick.0 + 1));
        // When prediction stands still, reports still go.
        Some(if next > self.now {
            next
        } else {
            self.now + Duration::from_secs_f64(clock.rate().recip())
        })
    }
}
