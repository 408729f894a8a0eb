//! A guest becomes the host, and a host becomes a guest.

use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::{Bytes, ConnectionId, PublicKey};
use kumpu_pack::Version;
use kumpu_sim::saved::Owner;
use kumpu_sim::{Output, Sim};

use super::Host;
use crate::device::Baggage;
use crate::local::Local;
use crate::name::printable;
use crate::wire::{Epoch, Holder, Parting, Reign, Roll, Successor};
use crate::{Driver, Ending, Guest, Lobby, Notice, Peer, SeatWish, Shelf};

/// A guest that has not followed by then is treated as one whose link has timed out.
const TO_FOLLOW: Duration = Duration::from_secs(10);
/// Each bot has a VM, and a stranger says how many there are. Any more stand still.
const MAX_LOCALS: usize = 256;

pub(crate) struct Inheritance {
    pub sim: Sim,
    pub epoch: Epoch,
    pub roll: Roll,
    /// That of the old host.
    pub reign: Reign,
    pub old_host: Successor,
    /// Whether it has quit, and not just gone silent.
    pub has_quit: bool,
    /// The version that the heir runs, which may be newer than the will.
    pub newest: Arc<Version>,
    /// Connections that wait for a host, with what they have said so far.
    pub callers: Vec<(ConnectionId, PublicKey, Option<Bytes>)>,
}

impl Host {
    pub(crate) fn inherit(now: Duration, inheritance: Inheritance, baggage: Baggage) -> Self {
        let Inheritance { sim, epoch, mut roll, reign, old_host, has_quit, .. } = inheritance;
        let reign = Reign { hosts_before: reign.hosts_before.saturating_add(1), ..reign };
        let mut host = Self::with(now, sim, (reign, epoch), baggage);
        host.endpoint.listen();
        host.set_passes_on(true);
        (host.start_at, host.next_tick) = (roll.start_at, host.is_playing().then_some(now));
        host.door.followers_due = Some(now + TO_FOLLOW);
        for older in roll.old_hosts.iter().filter(|it| it.key != host.device.key()) {
            host.rivals.watch_older_host(now, older.seen_from(old_host.address));
        }
        if !has_quit {
            host.rivals.watch_old_host(now, old_host, &roll.voters);
        }

        // Whoever joined after the last will has had an id too.
        let ids = host.lobby.seats.iter().map(|seat| seat.player.0);
        host.seats.issued = ids.fold(roll.issued, u32::max);
        let (started, locked) = (host.next_tick.is_some(), roll.locked);
        for (player, texts) in take(&mut roll.departed) {
            let [key, name] = texts.map(|text| printable(&text, 256));
            host.saved.departed.insert(player, (Owner { key, name }, 0.0));
        }
        host.take_seats(now, roll, old_host.key);
        let quitter = host.seats.held_by(Holder::Guest(old_host.key, 0)).filter(|_| has_quit);
        quitter.into_iter().for_each(|player| host.unseat(player));
        let seats = host.seats.iter().map(|chair| chair.seat.clone()).collect();
        let lobby = Lobby { seats, started, locked, ..Lobby::of(host.sim.version().manifest()) };
        host.lobby.replace(lobby).into_iter().for_each(|notice| host.notices.push(notice));
        host.seats.changes.clear();

        if let Err(problem) = host.reload(inheritance.newest) {
            host.notices.push(Notice::Output(Output::Error(problem)));
        }
        for (id, key, said) in inheritance.callers {
            let greeted = host.greet(now, id, key);
            let heard =
                greeted.and_then(|()| said.map_or(Ok(()), |said| host.hear(now, id, &said)));
            heard.unwrap_or_else(|ending| host.dismiss(now, id, Some(ending)));
        }
        host.update(now);
        host
    }

    /// This device's seats and the old host's bots are played here, and the rest wait for guests.
    fn take_seats(&mut self, now: Duration, roll: Roll, old_host: PublicKey) {
        let (own_key, me) = (self.device.key(), self.me());
        for (mut seat, holder) in roll.seats {
            let (player, is_own) =
                (seat.player, self.locals.iter().any(|it| it.player == Some(seat.player)));
            let holder = match holder {
                _ if is_own => Holder::Host,
                Holder::Host if seat.is_bot => Holder::Host,
                Holder::Host => Holder::Guest(old_host, 0),
                Holder::Guest(key, _) if key != own_key => holder,
                _ => continue,
            };
            let is_gone = holder != Holder::Host && (seat.is_host || !seat.connected);
            (seat.is_host, seat.connected) = (Some(player) == me, true);
            if let (Holder::Guest(key, _), true) = (holder, seat.muted) {
                self.chat.muted.insert(key);
            }
            let wish = SeatWish { name: seat.name.clone(), driver: Driver::Bot };
            if !self.seats.place(seat, holder) {
                continue;
            }
            self.seats.set_gone(player, is_gone.then_some(now));
            if holder == Holder::Host && !is_own && self.locals.len() < MAX_LOCALS {
                let mut local = Local::new(wish, false, self.device.seed("seat", player.0.into()));
                local.player = Some(player);
                self.locals.push(local);
            }
        }
        self.locals.retain(|local| local.player.is_some_and(|it| self.seats.get(it).is_some()));
        for local in &mut self.locals {
            match local.load_bot(self.sim.version(), self.sim.schema(), &self.device.options) {
                Ok(bot) => local.seat_bot(bot),
                Err(problem) => self.notices.output(vec![Output::Error(problem)]),
            }
        }
        self.seats.meet_again(self.sim.state().borrow().players.iter().map(|it| it.who.id));
    }

    pub(super) fn stop_waiting_for_followers(&mut self, now: Duration) {
        if self.door.followers_due.take_if(|due| now >= *due).is_some() {
            let absent = self.seats.iter().filter(|chair| {
                chair.holder != Holder::Host && chair.seat.connected && chair.connection.is_none()
            });
            let absent: Vec<_> = absent.map(|chair| chair.seat.player).collect();
            absent.into_iter().for_each(|player| self.seats.set_gone(player, Some(now)));
        }
    }

    /// The guest that this host becomes, once it has found that the match goes on under another.
    /// Ask after each update. After that the host is of no more use.
    pub fn step_down(
        &mut self,
        now: Duration,
        shelf: impl FnOnce() -> Box<dyn Shelf>,
    ) -> Option<Guest> {
        let winner = self.rivals.winner.take().filter(|it| it.key != self.device.key())?;
        self.me().filter(|_| self.closing.is_none())?;
        self.part_with_all(now, Parting::Follow(winner).to_reason(), Ending::HostLeft);
        // Its bots have gone on with the match.
        self.locals.truncate(1);
        let device = self.device.next();
        let baggage = Baggage {
            endpoint: std::mem::replace(&mut self.endpoint, device.endpoint()),
            locals: take(&mut self.locals),
            lobby: Some(take(&mut self.lobby)),
            notices: take(&mut self.notices),
            watch: self.watch,
            recorder: self.recorder.take(),
            stats: self.stats,
            device,
        };
        let game = (self.sim.version(), self.epoch);
        Some(Guest::rejoin(now, winner, self.reign, game, baggage, shelf()))
    }
}
