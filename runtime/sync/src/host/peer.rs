//! A host as a program drives it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::Bytes;
use kumpu_pack::Version;
use kumpu_sim::{Event, Input, PlayerId, Request, Schema, Sight};

use super::Host;
use super::audience::Audience;
use crate::local::Local;
use crate::notices::StateWatch;
use crate::replay::Recorder;
use crate::{Lobby, Notice, Peer, Stats};

/// The longest that a host with nothing to do asks to be left alone.
const IDLE: Duration = Duration::from_secs(1);

impl Peer for Host {
    fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        self.endpoint.handle(now, from, datagram);
        self.take_net_events(now);
    }

    fn update(&mut self, now: Duration) {
        self.now = now;
        self.take_net_events(now);
        self.expire_seats(now);
        if self.start_at.is_some_and(|wanted| self.seats.players() >= wanted as usize) {
            self.start(now);
        }
        self.run_due_ticks(now);
        self.take_output();
        self.go_on_closing(now);
        self.tend_heir(now);
        self.send_news(now);
        self.pump(now);
        self.endpoint.flush(now);
        self.take_net_events(now);
    }

    fn next_wake(&self) -> Duration {
        let tick = self.next_tick.filter(|_| self.wants_ticks());
        let due = [self.endpoint.next_wake(), tick, self.news.next_wake(), self.heir_wake()];
        due.into_iter().flatten().fold(self.now + IDLE, Duration::min)
    }

    fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        self.endpoint.poll_transmit()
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
        self.locals.first().filter(|local| local.events.is_some())?.player
    }

    fn sight(&mut self, now: Duration) -> Option<Sight> {
        if !self.is_playing() {
            return None;
        }
        let (share, period, seat) = (self.share_of_tick(now), self.period(), [self.me()]);
        let (state, before) = (self.sim.state().borrow(), self.before.get_or_insert_default());
        let audience = Audience::new(&state, &self.foci, &seat, self.sim.version().manifest());
        let mut shown = self.shown.borrow_mut();
        let blended = |entity: &kumpu_sim::Entity| entity.at(before.motion(entity, share as f32));
        let entities: Vec<_> = audience.entities(&shown).map(blended).collect();
        shown.follow(&state, entities);
        shown.time -= (1.0 - share) * period.as_secs_f64();
        let me = self.me().filter(|&me| state.player(me).is_some());
        Some(Sight { state: self.shown.clone(), me })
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
        if let Some(player) = self.me() {
            self.grant(now, player, request);
        }
    }

    fn watch_state(&mut self, every: u64) {
        self.watch = StateWatch::every(every);
    }

    fn record(&mut self) {
        self.recorder.get_or_insert_default();
    }

    fn take_recording(&mut self) -> Vec<u8> {
        self.recorder.as_mut().map(Recorder::take).unwrap_or_default()
    }

    fn leave(&mut self, now: Duration) {
        self.abdicate(now);
    }

    fn is_done(&self) -> bool {
        !self.wants_ticks() && self.endpoint.is_idle()
    }

    fn stats(&self) -> Stats {
        let traffic = self.endpoint.traffic();
        let rtt = self.remotes.keys().filter_map(|&id| self.endpoint.rtt(id)).max();
        Stats { bytes_sent: traffic.sent, bytes_received: traffic.received, rtt, ..self.stats }
    }
}
