//! What a server is asked to do.

use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::time::Duration;

use kumpu_net::{Identity, Link};
use kumpu_store::Store;

/// Most fields are options of `kumpu-server run`.
#[derive(Clone)]
pub struct Config {
    /// A `.kumpu` file, or a folder with no scenes. It is deployed again whenever it changes.
    pub pack: PathBuf,
    pub store: Store,
    /// Works with the other servers of this game that use the same store.
    pub shares_store: bool,
    /// The `HOST:PORT` to which other servers send players. By default, this server's own address.
    pub advertise: Option<String>,
    pub identity: Identity,
    pub bind: IpAddr,
    /// Without one, the first free usual port.
    pub port: Option<u16>,
    /// A bad link to simulate.
    pub link: Link,
    /// Rooms that are open with nobody in them.
    pub standing_rooms: u32,
    /// In each room. One that is opened for a player leaves them a seat.
    pub bots: u32,
    /// A match starts when this many are seated, in place of the game's `min_players`.
    pub start_at: Option<u32>,
    /// Reports each room's state at each multiple of this many ticks.
    pub state_every: Option<u64>,
    /// How long matches may go on once the server drains.
    pub drain: Duration,
    pub limits: Limits,
    /// Lua modules of your own, for `require` in every script.
    pub scripts: kumpu_app::Options,
}

impl Config {
    pub const USUAL_DRAIN: Duration = Duration::from_secs(30);

    pub fn new(pack: impl Into<PathBuf>, store: Store) -> Self {
        Self {
            pack: pack.into(),
            store,
            shares_store: false,
            advertise: None,
            identity: Identity::from_secret(rand::random()),
            bind: Ipv4Addr::UNSPECIFIED.into(),
            port: None,
            link: Link::default(),
            standing_rooms: 0,
            bots: 0,
            start_at: None,
            state_every: None,
            drain: Self::USUAL_DRAIN,
            limits: Limits::default(),
            scripts: kumpu_app::Options::default(),
        }
    }
}

/// Past any of these a newcomer is told that the server is full.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub rooms: u32,
    /// Seats, bots' included, and connections that have none yet.
    pub players: u32,
    /// Open rooms that were opened for one address. Without a number it is
    /// [`Limits::USUAL_ROOMS_PER_ADDRESS`], and the server's own machine has no limit.
    pub rooms_per_address: Option<u32>,
    /// The same for connections, with [`Limits::USUAL_PLAYERS_PER_ADDRESS`].
    pub players_per_address: Option<u32>,
}

impl Limits {
    /// A whole school may be behind one address.
    pub const USUAL_ROOMS_PER_ADDRESS: u32 = 128;
    pub const USUAL_PLAYERS_PER_ADDRESS: u32 = 1_024;

    pub(crate) fn rooms_from(&self, ip: IpAddr) -> u32 {
        self.rooms_per_address.unwrap_or(unless_own(ip, Self::USUAL_ROOMS_PER_ADDRESS))
    }

    pub(crate) fn players_from(&self, ip: IpAddr) -> u32 {
        self.players_per_address.unwrap_or(unless_own(ip, Self::USUAL_PLAYERS_PER_ADDRESS))
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { rooms: 1_000, players: 10_000, rooms_per_address: None, players_per_address: None }
    }
}

fn unless_own(ip: IpAddr, limit: u32) -> u32 {
    if ip.to_canonical().is_loopback() { u32::MAX } else { limit }
}
