//! The players of a match as its host deals with them: adding, listing and removing.

use std::net::SocketAddr;
use std::time::Duration;

use kumpu_net::PublicKey;
use kumpu_pack::Problem;
use kumpu_sim::{Output, PlayerId};

use super::Host;
use super::chair::Chair;
use crate::local::Local;
use crate::wire::Holder;
use crate::{Driver, Ending, Peer, SeatWish};

/// The longest that a seat is kept before the match has started.
const LOBBY_GRACE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub player: PlayerId,
    pub name: String,
    /// The device of a guest, also while its link is down.
    pub key: Option<PublicKey>,
    pub address: Option<SocketAddr>,
    pub rtt: Option<Duration>,
    pub is_bot: bool,
    pub muted: bool,
    pub connected: bool,
    pub spectator: bool,
}

impl Host {
    /// By seat.
    pub fn members(&self) -> Vec<Member> {
        let member = |Chair { seat, holder, connection, .. }: &Chair| Member {
            player: seat.player,
            name: seat.name.clone(),
            key: if let Holder::Guest(key, _) = *holder { Some(key) } else { None },
            address: connection.and_then(|id| self.endpoint.address(id)),
            rtt: connection.and_then(|id| self.endpoint.rtt(id)),
            is_bot: seat.is_bot,
            muted: seat.muted,
            connected: seat.connected,
            spectator: seat.spectator,
        };
        self.seats.iter().map(member).collect()
    }

    /// Does nothing when the match is full.
    pub fn add_bot(&mut self) {
        let wish = SeatWish { name: String::new(), driver: Driver::Bot };
        if let Err(problem) = self.add_local(wish, false) {
            self.notices.output(vec![Output::Error(problem)]);
        }
    }

    pub(super) fn add_local(&mut self, wish: SeatWish, has_screen: bool) -> Result<(), Problem> {
        let seed = self.device.seed("seat", self.seats.issued.into());
        let (mut local, version) = (Local::new(wish, has_screen, seed), self.sim.version());
        local.seat_bot(local.load_bot(version, self.sim.schema(), &self.device.options)?);
        let wish = (&*local.wish.name, local.wish.driver == Driver::Bot);
        local.player = self.seats.add(version.manifest(), wish, Holder::Host);
        if local.player.is_some() {
            self.locals.push(local);
        }
        self.announce();
        Ok(())
    }

    /// Takes a player out of the match. A person goes with the bots that they brought.
    pub fn remove(&mut self, now: Duration, player: PlayerId) {
        self.remove_as(now, player, Ending::Removed);
    }

    /// The same, with what their device is told.
    pub fn remove_as(&mut self, now: Duration, player: PlayerId, why: Ending) {
        let me = self.me();
        match self.seats.get(player).map(|chair| (chair.holder, chair.connection)) {
            Some((Holder::Guest(_, 0), Some(id))) => self.dismiss(now, id, Some(why)),
            Some((Holder::Guest(key, 0), None)) => {
                self.seats_of(key).into_iter().for_each(|player| self.unseat(player));
            }
            _ if me == Some(player) => {}
            _ => self.unseat(player),
        }
        self.announce();
    }

    pub(super) fn seats_of(&self, key: PublicKey) -> Vec<PlayerId> {
        let held = |at| self.seats.held_by(Holder::Guest(key, at));
        (0..crate::wire::MAX_SEATS).filter_map(held).collect()
    }

    pub(super) fn unseat(&mut self, player: PlayerId) {
        self.remember_owner(player);
        match self.seats.get(player).map(|chair| (chair.holder, chair.connection)) {
            Some((Holder::Host, _)) => self.locals.retain(|local| local.player != Some(player)),
            Some((Holder::Guest(_, at), Some(id))) => {
                let remote = self.remotes.get_mut(&id);
                remote.and_then(|remote| remote.players.get_mut(at)).map(Option::take);
            }
            _ => {}
        }
        self.seats.remove(player);
    }

    pub(super) fn grace(&self) -> Duration {
        Duration::from_secs(self.sim.version().manifest().grace_seconds.into())
    }

    /// Gives up the seats whose grace period is over.
    pub(super) fn expire_seats(&mut self, now: Duration) {
        self.stop_waiting_for_followers(now);
        let grace = if self.lobby.started { self.grace() } else { self.grace().min(LOBBY_GRACE) };
        while let Some(player) = self.seats.expired(now, grace) {
            self.unseat(player);
        }
        self.announce();
    }
}
