//! The handle by which an operator looks at a running server, and steers it.

use std::sync::Arc;
use std::time::Duration;

use kumpu_app::Summary;
use kumpu_pack::{Hash, Version};
use kumpu_sim::PlayerId;
use kumpu_store::Store;

use crate::front::Letter;
use crate::room::Order;
use crate::shared::Shared;
use crate::{Error, ErrorView, Health, RoomView, Totals};

/// A front that has not turned for this long is not well.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);

/// No call waits for a room. The async ones wait for the store, on any runtime.
#[derive(Clone)]
pub struct Server(pub(crate) Arc<Shared>);

impl Server {
    /// The game's name, which its saved data and deploys go by.
    pub fn game(&self) -> &str {
        &self.0.game
    }

    /// This server's name in the directory.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    pub fn store(&self) -> &Store {
        &self.0.config.store
    }

    /// This server's own, as each was half a second ago at most.
    pub fn rooms(&self) -> Vec<RoomView> {
        let rooms: Vec<_> = self.0.rooms.lock().values().cloned().collect();
        rooms.iter().map(|room| room.view()).collect()
    }

    pub fn health(&self) -> Health {
        let (pulse, now) = (*self.0.pulse.lock(), self.0.now());
        let trouble = self.0.store_trouble.lock().clone();
        let rooms = self.0.rooms.lock().len() as u32;
        Health {
            ok: now < pulse.at + LONGEST_SILENCE,
            draining: pulse.is_draining,
            database: trouble.or_else(|| self.store().health().trouble),
            version: self.0.version().hash().to_string(),
            rooms,
            players: pulse.players,
            seconds: now.as_secs(),
        }
    }

    pub fn totals(&self) -> Totals {
        let ledger = self.0.ledger.lock();
        let (totals, tick_ms) = (ledger.totals.clone(), ledger.tick_times.percentiles());
        Totals { summary: Summary { tick_ms, ..totals.summary }, ..totals }
    }

    /// The script errors of all rooms, the newest first.
    pub fn errors(&self) -> Vec<ErrorView> {
        self.0.ledger.lock().errors.iter().cloned().collect()
    }

    pub fn kick(&self, room: &str, player: u32) -> Result<(), Error> {
        self.order(room, player, Order::Kick(PlayerId(player)))
    }

    pub fn mute(&self, room: &str, player: u32, muted: bool) -> Result<(), Error> {
        self.order(room, player, Order::Mute(PlayerId(player), muted))
    }

    fn order(&self, room: &str, player: u32, order: Order) -> Result<(), Error> {
        let room = room.parse().ok().and_then(|code| self.0.rooms.lock().get(&code).cloned());
        let room = room.ok_or(Error::NoSuchRoom)?;
        let is_there = room.members().iter().any(|member| member.player.0 == player);
        is_there.then(|| room.order(order)).ok_or(Error::NoSuchPlayer)
    }

    /// Tries a `.kumpu` pack, stores it, and reloads every room, on the other servers too. After an
    /// error nothing has changed.
    pub async fn deploy(&self, pack: Vec<u8>) -> Result<Hash, Error> {
        self.0.deploy(move || Version::from_archive(&pack).map(Arc::new), false).await
    }

    /// Reads the bans, the filter's words and the current deployment from the store now. A ban
    /// throws out whoever it names.
    pub async fn refresh(&self) -> Result<(), Error> {
        self.0.refresh().await
    }

    /// Takes no new players, and ends when the matches have, or when their time is up.
    pub fn drain(&self) {
        self.0.tell_front(Letter::Drain);
    }

    /// Closes every room now, and ends.
    pub fn stop(&self) {
        self.0.tell_front(Letter::Stop);
    }
}
