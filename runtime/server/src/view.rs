//! What an operator sees of a server: copies, so that looking never waits for a room.

use std::net::SocketAddr;

use kumpu_app::{Percentiles, Summary};
use kumpu_pack::Problem;
use kumpu_sync::Member;
use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
pub struct RoomView {
    pub code: String,
    pub version: String,
    pub started: bool,
    pub max_players: u32,
    pub tick: u64,
    /// Over the last few seconds, as are the rates.
    pub tick_ms: Percentiles,
    /// Bytes of UDP payload.
    pub sent_per_second: u64,
    pub received_per_second: u64,
    pub players: Vec<PlayerView>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlayerView {
    pub id: u32,
    pub name: String,
    /// The device's key in hexadecimal. The room's own bots have none.
    pub key: Option<String>,
    pub address: Option<SocketAddr>,
    pub rtt_ms: Option<f64>,
    pub is_bot: bool,
    pub connected: bool,
    pub muted: bool,
}

impl From<&Member> for PlayerView {
    fn from(member: &Member) -> Self {
        Self {
            id: member.player.0,
            name: member.name.clone(),
            key: member.key.map(|key| key.to_string()),
            address: member.address,
            rtt_ms: member.rtt.map(|rtt| rtt.as_micros() as f64 / 1e3),
            is_bot: member.is_bot,
            connected: member.connected,
            muted: member.muted,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct ErrorView {
    /// The last room that had it, or none for a pack that was refused.
    pub room: Option<String>,
    pub problem: Problem,
    pub count: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Health {
    /// Whether the server is reading its socket. Matches go on without the store.
    pub ok: bool,
    pub draining: bool,
    /// Why the store last failed, until it answers again.
    pub database: Option<String>,
    pub version: String,
    pub rooms: u32,
    pub players: u32,
    /// Since the server started.
    pub seconds: u64,
}

/// Since the server started. The tick times are those of all rooms together.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Totals {
    #[serde(flatten)]
    pub summary: Summary,
    pub script_errors: u64,
    pub rooms_opened: u64,
    pub rooms_failed: u64,
    /// Newcomers who were turned away.
    pub refused: u64,
    /// Datagrams for which a room's queue had no space.
    pub dropped: u64,
}
