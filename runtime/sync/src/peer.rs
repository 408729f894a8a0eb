//! What a program sees of a match, on either side of the network.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::Identity;
use kumpu_pack::{Hash, Manifest, Problem, Version};
use kumpu_sim::{Event, Input, Options, Output, PlayerId, Request, Schema, Sight, Tick};
use serde::{Deserialize, Serialize};

pub struct Setup {
    pub identity: Identity,
    /// All that is random comes from this.
    pub seed: [u8; 32],
    pub options: Options,
    /// The first is the person at this device.
    pub seats: Vec<SeatWish>,
}

#[derive(Clone, Debug)]
pub struct SeatWish {
    pub name: String,
    pub driver: Driver,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    Person,
    /// A person's seat that `bot.lua` plays, as with `--headless`.
    Autopilot,
    Bot,
}

pub trait Peer {
    fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]);
    /// Does what is due. Call it after datagrams have come, and at [`Peer::next_wake`].
    fn update(&mut self, now: Duration);
    fn next_wake(&self) -> Duration;
    fn poll_transmit(&mut self) -> Option<(SocketAddr, Vec<u8>)>;
    fn poll_notice(&mut self) -> Option<Notice>;

    fn lobby(&self) -> Option<&Lobby>;
    fn game(&self) -> Option<(&Arc<Version>, &Arc<Schema>)>;
    /// The first seat.
    fn me(&self) -> Option<PlayerId>;
    /// What to draw now: predicted, interpolated and eased. Nothing before the match starts.
    fn sight(&mut self, now: Duration) -> Option<Sight>;
    /// Events for the first seat's view. Take them right after [`Peer::sight`].
    fn take_events(&mut self) -> Vec<Event>;

    /// For the first seat. What it holds stays until the next call, and each pulse goes once.
    fn input(&mut self, input: Input);
    fn request(&mut self, now: Duration, request: Request);
    /// Asks for a [`Notice::State`] at each multiple of `every` ticks.
    fn watch_state(&mut self, every: u64);
    /// Starts a replay of what the first seat sees.
    fn record(&mut self);
    /// The next bytes of the replay's file.
    fn take_recording(&mut self) -> Vec<u8>;
    /// Keep driving the peer until it [`Peer::is_done`], so that the goodbye gets out.
    fn leave(&mut self, now: Duration);
    fn is_done(&self) -> bool;
    fn stats(&self) -> Stats;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lobby {
    pub game: String,
    /// By seat.
    pub seats: Vec<Seat>,
    pub min_players: u32,
    pub max_players: u32,
    pub locked: bool,
    pub started: bool,
    /// Why the host's last save was refused.
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub player: PlayerId,
    pub seat: u32,
    pub name: String,
    pub is_host: bool,
    pub is_bot: bool,
    pub connected: bool,
    pub spectator: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    Joined {
        player: PlayerId,
        name: String,
    },
    Left {
        player: PlayerId,
        name: String,
    },
    Started,
    Reloaded {
        tick: Tick,
        version: Hash,
    },
    Output(Output),
    /// The `state` event.
    State(serde_json::Value),
    /// The guest lacks the host's game. It must `agree` or `leave`.
    Offer {
        game: String,
        bytes: u64,
    },
    Ended(Ending),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Ending {
    #[error("Nobody answered.")]
    NoAnswer,
    #[error("That game runs on another version of Kumpu.")]
    Incompatible,
    #[error("That match is full.")]
    Full,
    #[error("That match is locked.")]
    Locked,
    #[error("The host removed you from the match.")]
    Removed,
    #[error("The host ended the match.")]
    HostLeft,
    #[error("The connection to the host was lost.")]
    Lost,
    #[error("The host's game cannot be run: {0}")]
    BadGame(Problem),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    pub ticks: u64,
    /// Sent to all guests, or received.
    pub snapshots: u64,
    pub bytes_sent: u64,
    pub bytes_received: u64,
    /// To the host, or to the furthest guest.
    pub rtt: Option<Duration>,
}

impl Lobby {
    /// With nobody in it.
    pub(crate) fn of(manifest: &Manifest) -> Self {
        let Manifest { min_players, max_players, .. } = *manifest;
        Self { game: manifest.name.clone(), min_players, max_players, ..Self::default() }
    }

    pub fn players(&self) -> impl Iterator<Item = &Seat> {
        self.seats.iter().filter(|seat| !seat.spectator)
    }

    /// Who has come and gone since `before`, and whether the match has started.
    pub(crate) fn news(&self, before: &Lobby) -> Vec<Notice> {
        let only_in = |a: &Lobby, b: &Lobby| {
            let others: rustc_hash::FxHashSet<_> = b.seats.iter().map(|seat| seat.player).collect();
            let seats = a.seats.iter().filter(|seat| !others.contains(&seat.player));
            seats.map(|seat| (seat.player, seat.name.clone())).collect::<Vec<_>>()
        };
        let left =
            only_in(before, self).into_iter().map(|(player, name)| Notice::Left { player, name });
        let joined =
            only_in(self, before).into_iter().map(|(player, name)| Notice::Joined { player, name });
        left.chain(joined)
            .chain((self.started && !before.started).then_some(Notice::Started))
            .collect()
    }
}

/// 32 bytes for one purpose, from a peer's seed.
pub(crate) fn derive_seed(seed: &[u8; 32], purpose: &str, count: u64) -> [u8; 32] {
    Hash::of(&[seed, purpose.as_bytes(), &count.to_le_bytes()].concat()).0
}
