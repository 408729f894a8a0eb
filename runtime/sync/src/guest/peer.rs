//! A guest as a program drives it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::Bytes;
use kumpu_pack::Version;
use kumpu_sim::{Event, Input, PlayerId, Request, Schema, Sight};

use super::{Guest, Phase, Step};
use crate::local::Local;
use crate::notices::StateWatch;
use crate::replay::Recorder;
use crate::wire::ToHost;
use crate::{Driver, Ending, Lobby, Notice, Peer, Stats, Succession};

/// How long a guest that leaves waits for the host to say that it has heard.
const FAREWELL: Duration = Duration::from_secs(1);
/// A host that has spoken this lately is taking the guest back, however long that has taken.
const LATELY: Duration = Duration::from_secs(5);
/// How often messages that are held back are tried again.
const PUMP_EVERY: Duration = Duration::from_millis(10);
const IDLE: Duration = Duration::from_secs(1);

impl Guest {
    fn play_on(&mut self, now: Duration) {
        let Some((sim, epoch)) = &mut self.game else { return };
        let rtt = self.endpoint.rtt(self.lane.id).unwrap_or_default();
        let reports = self.play.update(now, rtt, sim, *epoch, &mut self.locals, &mut self.notices);
        reports.iter().for_each(|report| self.endpoint.send_unreliable(self.lane.id, report));
        for seat in 0..self.locals.len() {
            self.notices.output(self.locals[seat].take_output());
            let requests = std::mem::take(&mut self.locals[seat].requests);
            requests.into_iter().for_each(|request| self.grant(now, seat, request));
        }
    }

    fn go_on_returning(&mut self, now: Duration, until: Duration) {
        // An offer stands until its player has answered it.
        let is_offered = self.succession() == Succession::MayCarryOn
            && self.locals.first().is_some_and(|local| local.wish.driver == Driver::Person);
        let is_heard = self.step == Step::Knocking || now < self.watch.heard_at + LATELY;
        if now >= until && !is_offered && (!is_heard || self.dial_at.is_some()) {
            self.settle(now, Err(self.why_deserted()));
        } else if self.dial_at.is_some_and(|at| now >= at) {
            self.dial(now);
        }
    }
}

impl Peer for Guest {
    fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        self.set_time(now);
        self.endpoint.handle(now, from, datagram);
        self.take_net_events(now);
    }

    fn update(&mut self, now: Duration) {
        self.set_time(now);
        match self.phase {
            Phase::Seated => self.play_on(now),
            Phase::Returning(until) => self.go_on_returning(now, until),
            Phase::Leaving(until) if now >= until => self.end(now),
            _ => {}
        }
        if let Some((sim, _)) = &mut self.game {
            self.notices.output(sim.take_output());
        }
        self.watch_host(now);
        self.redirect_callers(now);
        if self.phase != Phase::Over && !self.lane.pump(now, &mut self.endpoint) {
            self.settle(now, Err(Ending::Lost));
        }
        self.endpoint.flush(now);
        self.take_net_events(now);
        self.download.shelve();
    }

    fn next_wake(&self) -> Duration {
        let own = match self.phase {
            Phase::Seated => self.play.next_wake(),
            Phase::Leaving(until) => Some(until),
            _ => self.dial_at,
        };
        let pump =
            (self.phase != Phase::Over && self.lane.backlog() > 0).then(|| self.now + PUMP_EVERY);
        let due = [self.endpoint.next_wake(), own, pump, self.watch_wake()];
        due.into_iter().flatten().fold(self.now + IDLE, Duration::min)
    }

    fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        self.endpoint.poll_transmit()
    }

    fn poll_notice(&mut self) -> Option<Notice> {
        self.notices.pop()
    }

    fn lobby(&self) -> Option<&Lobby> {
        self.lobby.as_ref()
    }

    fn game(&self) -> Option<(&Arc<Version>, &Arc<Schema>)> {
        self.game.as_ref().map(|(sim, _)| (sim.version(), sim.schema()))
    }

    fn me(&self) -> Option<PlayerId> {
        self.locals.first()?.player
    }

    fn sight(&mut self, now: Duration) -> Option<Sight> {
        let (sim, epoch) = self.game.as_ref()?;
        let state = self.play.show(Some(now), sim, *epoch, &self.locals)?;
        let me = self.me().filter(|&me| state.borrow().player(me).is_some());
        let watches = |seat: &crate::Seat| seat.spectator && Some(seat.player) == self.me();
        let is_in =
            me.is_some() || self.lobby.as_ref().is_some_and(|it| it.seats.iter().any(watches));
        is_in.then_some(Sight { state, me })
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.locals.first_mut().map(Local::take_events).unwrap_or_default()
    }

    fn input(&mut self, input: Input) {
        if let Some(local) = self.locals.first_mut() {
            local.input.merge(input);
        }
    }

    fn request(&mut self, now: Duration, request: Request) {
        self.grant(now, 0, request);
    }

    fn watch_state(&mut self, every: u64) {
        self.play.watch = StateWatch::every(every);
    }

    fn record(&mut self) {
        self.play.recorder.get_or_insert_default();
    }

    fn take_recording(&mut self) -> Vec<u8> {
        self.play.recorder.as_mut().map(Recorder::take).unwrap_or_default()
    }

    fn leave(&mut self, now: Duration) {
        match self.phase {
            Phase::Seated => {
                self.lane.send(&ToHost::Goodbye);
                self.phase = Phase::Leaving(now + FAREWELL);
            }
            Phase::Leaving(_) | Phase::Over => {}
            Phase::Joining | Phase::Returning(_) => self.phase = Phase::Leaving(now),
        }
    }

    fn is_done(&self) -> bool {
        self.phase == Phase::Over && self.endpoint.is_idle()
    }

    fn stats(&self) -> Stats {
        let (traffic, rtt) = (self.endpoint.traffic(), self.endpoint.rtt(self.lane.id));
        Stats { bytes_sent: traffic.sent, bytes_received: traffic.received, rtt, ..self.play.stats }
    }
}
