//! What a program sees of a match, on either side of the network.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::{Bytes, Identity};
use kumpu_pack::{Hash, Version};
use kumpu_sim::{Event, Input, Options, Output, PlayerId, Request, Schema, Sight, Tick};

use crate::{ChatLine, Ending, Knock, Lobby};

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
    fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)>;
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
    /// This player's device runs the match from now on.
    HostChanged {
        player: PlayerId,
    },
    Chat(ChatLine),
    /// An online guest waits for [`crate::Host::let_in`].
    Knock(Knock),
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

#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    pub ticks: u64,
    /// Sent to all guests, or received.
    pub snapshots: u64,
    pub bytes_sent: u64,
    pub bytes_received: u64,
    /// Of the bytes sent, those of the messages that keep an heir ready to take over.
    pub heir_bytes: u64,
    /// To the host, or to the furthest guest.
    pub rtt: Option<Duration>,
}
