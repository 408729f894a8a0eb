//! The host's clock, and all that happens around one tick.

use std::cell::RefCell;
use std::mem::take;
use std::rc::Rc;
use std::time::Duration;

use kumpu_sim::{Output, PlayerId, Request, Shared, State, Tick};

use super::Host;
use super::audience::{Audience, Foci};
use crate::{Notice, Peer};

/// A host that is further behind than this has slept or been stopped. It goes on from now, with no
/// burst of ticks.
const MAX_BEHIND: Duration = Duration::from_millis(250);
/// Ticks in one update, so that a host that cannot keep up still reads its socket.
const MAX_AT_ONCE: usize = 4;

impl Host {
    pub(super) fn run_due_ticks(&mut self, now: Duration) {
        for _ in 0..MAX_AT_ONCE {
            let Some(due) = self.next_tick.filter(|&due| due <= now && self.wants_ticks()) else {
                return;
            };
            self.next_tick = Some(if now - due > MAX_BEHIND { now } else { due } + self.period());
            self.tick(now);
        }
    }

    pub(super) fn tick(&mut self, now: Duration) {
        self.play_locals(now);
        let beat = Tick(self.sim.state().borrow().beat().0 + 1);
        let mut input = self.seats.gather(now, beat, self.sim.schema());
        (input.replies, input.chat) =
            (take(&mut self.saved.replies), take(&mut self.chat.for_rules));
        if let Some(before) = &mut self.before {
            before.note(
                self.sim.state().borrow().entities.iter().filter(|entity| !entity.is_static()),
            );
        }
        if self.is_sync_test {
            self.sim.step_twice(&input)
        } else {
            self.sim.step(&input)
        }
        self.stats.ticks += 1;
        self.take_output();
        self.collect_asks();
        let (events, said) = (self.sim.take_events(), self.sim.take_chat());
        if self.closing.is_some() {
            return;
        }
        said.into_iter().for_each(|(player, text)| self.show_typed(player, &text));

        let (shared, version) = (self.sim.state().clone(), self.sim.version().clone());
        let (state, manifest) = (shared.borrow(), version.manifest());
        if self.watch.is_due(state.tick) {
            self.notices.push(Notice::State(state.to_json()));
        }
        self.history.iter_mut().for_each(|history| history.note(&state, || self.sim.checkpoint()));
        let snapshots_by =
            |beat: u64| beat * u64::from(manifest.send_rate) / u64::from(manifest.tick_rate);
        let is_snapshot = snapshots_by(beat.0) > snapshots_by(beat.0 - 1);
        let has_guests = self.has_guests();
        if (is_snapshot && has_guests) || manifest.view_distance.is_some() {
            self.foci = Foci::of(&state);
        }
        events.iter().for_each(|event| self.spread(&state, event));
        if is_snapshot {
            self.record_frame(&state);
        }
        if is_snapshot && has_guests {
            self.send_snapshots(now, &state);
            self.heirs.spoke_at = now;
        }
    }

    /// Takes the input and the calls of the seats at this device.
    fn play_locals(&mut self, now: Duration) {
        if self.closing.is_some() {
            return;
        }
        let (mut requests, shared) = (Vec::new(), self.sim.state());
        for local in &mut self.locals {
            if local.bot.is_some() {
                let (state, seat) = (shared.borrow(), [local.player]);
                let audience =
                    Audience::new(&state, &self.foci, &seat, self.sim.version().manifest());
                let seen = if audience.sees_all() {
                    shared.clone()
                } else {
                    narrow(&mut local.seen, &audience)
                };
                drop(state);
                local.think(&seen);
            }
            let Some(chair) = local.player.and_then(|player| self.seats.get(player)) else {
                continue;
            };
            chair.put(&local.take_input());
            requests.extend(local.requests.drain(..).map(|request| (chair.seat.player, request)));
        }
        requests.into_iter().for_each(|(player, request)| self.grant(now, player, request));
    }

    /// Does what a seat at this device has asked for.
    pub(super) fn grant(&mut self, now: Duration, player: PlayerId, request: Request) {
        match request {
            Request::Call { name, args } => {
                if let Some(chair) = self.seats.get(player).filter(|_| self.next_tick.is_some()) {
                    _ = chair.call(&self.sim, self.sim.state().borrow().beat(), name, || Ok(args));
                }
            }
            Request::Say(say) => self.say(now, player, say),
            Request::Leave if self.me() == Some(player) => self.leave(now),
            Request::Leave => self.remove(now, player),
        }
    }

    /// A match that closes has no more to say, unless it fails.
    pub(super) fn take_output(&mut self) {
        let mut output = self.sim.take_output();
        output.retain(|it| self.closing.is_none() || matches!(it, Output::Error(_)));
        self.notices.output(output);
        self.locals.iter().for_each(|local| self.notices.output(local.take_output()));
    }

    fn record_frame(&mut self, state: &State) {
        let (version, seat) = (self.sim.version(), [self.me()]);
        if let Some((recorder, local)) = self.recorder.as_mut().zip(self.locals.first_mut()) {
            let seen = narrow(
                &mut local.seen,
                &Audience::new(state, &self.foci, &seat, version.manifest()),
            );
            recorder.frame(version, &seen.borrow(), seat[0]);
        }
    }
}

/// The match with only the entities that a seat sees, kept in `seen` from one tick to the next.
fn narrow(seen: &mut Option<Shared>, audience: &Audience) -> Shared {
    let seen =
        seen.get_or_insert_with(|| Rc::new(RefCell::new(State::new(&audience.state.schema))));
    let entities: Vec<_> = audience.entities(&seen.borrow()).cloned().collect();
    seen.borrow_mut().follow(audience.state, entities);
    seen.clone()
}
