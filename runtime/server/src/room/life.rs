//! A room's own thread: it drives a host, and tells the rest of the server how that goes.

use std::sync::Arc;
use std::time::Duration;

use kumpu_app::Event;
use kumpu_pack::Hash;
use kumpu_socket::Sender;
use kumpu_store::Desk;
use kumpu_sync::{Ending, Host, Notice, Peer};

use super::inbox::{Batch, Mail};
use super::meter::Meter;
use super::{Order, Room, Roster, guarded, new_host};
use crate::front::Letter;
use crate::link::Outlet;
use crate::shared::Shared;

/// How often the room's view is renewed.
const SHOW_EVERY: Duration = Duration::from_millis(500);
/// The longest that a room takes to end: a host waits 5 s for its last writes, and then says goodbye.
const PARTING: Duration = Duration::from_secs(6);

struct Life<'a> {
    shared: &'a Shared,
    room: &'a Room,
    host: Host,
    desk: Desk,
    outlet: Outlet,
    meter: Meter,
    /// The latest time that the host has been told.
    now: Duration,
    next_show: Duration,
    /// The deployed version that was last tried here.
    offered: Hash,
    parting_until: Option<Duration>,
}

/// Returns when the room has closed, or with the reason why it failed.
pub(super) fn run(
    shared: &Shared,
    room: &Arc<Room>,
    sender: &Sender,
    bots: u32,
) -> Result<(), String> {
    let mut life = guarded(|| Life::new(shared, room, sender, bots))??;
    let outcome = guarded(|| life.run());
    if outcome.is_err() {
        // What is left of the host may still manage a goodbye. If not, its guests time out.
        let _ = guarded(|| life.abort());
    }
    outcome.and(guarded(|| drop(life)))
}

impl<'a> Life<'a> {
    fn new(
        shared: &'a Shared,
        room: &'a Arc<Room>,
        sender: &Sender,
        bots: u32,
    ) -> Result<Self, String> {
        let (config, version, now) = (&shared.config, shared.version(), shared.now());
        let offered = version.hash();
        let host = new_host(now, config, version, bots, rand::random());
        let mut host = host.map_err(|problem| problem.to_string())?;
        host.set_room(room.code.to_string());
        config.state_every.into_iter().for_each(|every| host.watch_state(every));
        let sleeper = room.clone();
        Ok(Self {
            desk: config.store.desk(&shared.game, move || sleeper.inbox.wake()),
            outlet: Outlet::new(sender, config.link),
            meter: Meter::new(now),
            next_show: now,
            parting_until: None,
            shared,
            room,
            host,
            now,
            offered,
        })
    }

    fn run(&mut self) {
        self.obey();
        let mut batch = Batch::default();
        loop {
            self.turn(&mut batch);
            let has_parted = self.host.is_done() && self.outlet.next_due().is_none();
            if self.parting_until.is_some_and(|until| has_parted || self.now >= until) {
                return self.show();
            }
            let wake = self.host.next_wake().min(self.next_show);
            let wake = self.outlet.next_due().map_or(wake, |due| due.min(wake));
            self.room.inbox.wait(self.shared.now(), wake, &mut batch);
        }
    }

    fn turn(&mut self, batch: &mut Batch) {
        let began = self.shared.now();
        batch.drain(|mail| match mail {
            Mail::Datagram { at, from, bytes } => {
                self.now = self.now.max(at);
                self.host.handle(self.now, from, bytes);
            }
            Mail::Order(order) => self.carry_out(order),
        });
        while let Some(reply) = self.desk.poll() {
            self.host.reply(reply);
        }
        self.now = self.shared.now();
        self.host.update(self.now);
        let sent = self.outlet.send(self.now, || self.host.poll_transmit());
        self.host.take_asks().into_iter().for_each(|ask| self.desk.ask(ask));
        self.meter.note_turn(self.shared.now() - began, self.host.stats().ticks, sent);
        self.take_notices();
        while let Some(route) = self.host.poll_freed() {
            self.shared.tell_front(Letter::Freed(self.room.code.clone(), route));
        }
        if self.now >= self.next_show {
            self.show();
        }
    }

    fn carry_out(&mut self, order: Order) {
        self.now = self.shared.now();
        match order {
            Order::Adopt(handover) => return self.host.adopt(self.now, *handover),
            Order::Obey => self.obey(),
            Order::Kick(player) => self.host.remove(self.now, player),
            Order::Mute(player, muted) => self.host.set_muted(player, muted),
            Order::Close(ending) => {
                self.parting_until = Some(self.now + PARTING);
                self.host.close(self.now, ending);
            }
        }
        self.next_show = self.now;
    }

    fn abort(&mut self) {
        self.host.abort(self.now, Ending::RoomFailed);
        self.outlet.send(self.now, || self.host.poll_transmit());
    }

    /// Brings the room into line with the server's settings.
    fn obey(&mut self) {
        let settings = self.shared.settings.lock().clone();
        self.host.set_words(settings.words);
        if std::mem::replace(&mut self.offered, settings.version.hash()) != self.offered
            && let Err(problem) = self.host.reload(settings.version)
        {
            // It is for the operator, and nothing that the players could mend.
            self.host.show_problem(None);
            self.shared.report(Some(&self.room.code), Event::ScriptError(problem));
        }
        let lobby = self.host.lobby().expect("a host has a lobby");
        let wanted = self.shared.config.start_at.unwrap_or(lobby.min_players);
        self.host.start_at(wanted.min(lobby.max_players));
        self.take_roll();
    }

    fn take_notices(&mut self) {
        let mut has_changed = false;
        while let Some(notice) = self.host.poll_notice() {
            has_changed |=
                matches!(notice, Notice::Joined { .. } | Notice::Left { .. } | Notice::Started);
            if let Some(event) = Event::of(notice) {
                self.shared.report(Some(&self.room.code), event);
            }
        }
        if has_changed {
            self.take_roll();
        }
    }

    /// Bans are met here, so that they also meet one who was still downloading.
    fn take_roll(&mut self) {
        let (members, bans) = (self.host.members(), self.shared.settings.lock().bans.clone());
        for member in members.iter().filter(|_| !bans.is_empty()) {
            if member.key.is_some_and(|key| bans.contains(&key.to_string())) {
                self.host.remove_as(self.now, member.player, Ending::Banned);
            }
        }
        let lobby = self.host.lobby().expect("a host has a lobby");
        let roster = Roster {
            players: lobby.players().count() as u32,
            max_players: lobby.max_players,
            keys: members.iter().filter_map(|member| member.key).collect(),
            started: lobby.started,
            is_outdated: self.version() != self.offered,
        };
        self.shared.tell_front(Letter::Roster(self.room.code.clone(), roster));
    }

    fn version(&self) -> Hash {
        self.host.game().expect("a host has a game").0.hash()
    }

    fn show(&mut self) {
        self.next_show = self.now + SHOW_EVERY;
        *self.room.members.lock() = Arc::new(self.host.members());
        let stats = self.host.stats();
        self.meter.book(stats, &mut self.shared.ledger.lock());
        let lobby = self.host.lobby().expect("a host has a lobby");
        let mut view = self.room.view.lock();
        view.version = self.version().to_string();
        (view.started, view.max_players) = (lobby.started, lobby.max_players);
        view.tick = self.host.state().borrow().tick.0;
        self.meter.show(self.now, stats, &mut view);
    }
}
