//! What host and guests say about who runs the match next.

use std::net::SocketAddr;

use kumpu_net::relay::is_online;
use kumpu_net::{Bytes, PublicKey};
use kumpu_sim::{PlayerId, Tick, Value};
use serde::{Deserialize, Serialize};

use super::{Epoch, at_most};
use crate::lane::{decode, encode};
use crate::lobby::LAST_SEAT;
use crate::{Ending, Seat};

/// The weight of the largest match that is passed on.
const MAX_BEQUEST: usize = 24 << 20;
/// Other devices that a host suspects of running its match.
pub const MAX_RIVALS: usize = 8;

/// One host's time at the head of one match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reign {
    /// Random, and the same under every host.
    pub of_match: [u8; 8],
    pub hosts_before: u32,
}

impl Reign {
    pub fn is_after(self, other: Self) -> bool {
        self.of_match == other.of_match && self.hosts_before > other.hosts_before
    }
}

/// A device that runs the match, or will.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Successor {
    pub key: PublicKey,
    /// As the sender reaches it.
    pub address: SocketAddr,
}

impl Successor {
    /// For one who reaches the sender at `sender`. What is loopback to it is on its machine.
    pub fn seen_from(mut self, sender: SocketAddr) -> Self {
        if self.address.ip().is_loopback() && !sender.ip().is_loopback() && !is_online(sender) {
            self.address.set_ip(sender.ip());
        }
        self
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Heirdom {
    #[default]
    Nobody,
    /// Nobody may be, since the game hides things from its players.
    Secrets,
    Heir(Successor),
}

/// What an heir needs in order to take over, as it differs from the will before.
#[derive(Serialize, Deserialize)]
pub struct Will {
    /// There is none before, so the bequest is coded against nil.
    pub is_first: bool,
    pub epoch: Epoch,
    pub beat: Tick,
    /// If it has changed.
    pub roll: Option<Roll>,
    /// One value: the match, or nil in the lobby.
    #[serde(with = "serde_bytes")]
    pub bequest: Vec<u8>,
}

/// What a host knows of its seats.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Roll {
    #[serde(deserialize_with = "at_most::<LAST_SEAT, _, _>")]
    pub seats: Vec<(Seat, Holder)>,
    /// The guests that the host has heard lately. Most of them must agree that it is gone.
    #[serde(deserialize_with = "at_most::<LAST_SEAT, _, _>")]
    pub voters: Vec<PublicKey>,
    /// Those who have left and whom the rules may yet save for, with their key and name.
    #[serde(deserialize_with = "at_most::<LAST_SEAT, _, _>")]
    pub departed: Vec<(PlayerId, [String; 2])>,
    /// Earlier hosts that may only have been cut off.
    #[serde(deserialize_with = "at_most::<MAX_RIVALS, _, _>")]
    pub old_hosts: Vec<Successor>,
    /// The last player id.
    pub issued: u32,
    pub locked: bool,
    pub start_at: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Holder {
    Host,
    /// A guest's device, and which of its seats this is.
    Guest(PublicKey, usize),
}

/// The reason that a connection is closed with.
#[derive(Serialize, Deserialize)]
pub enum Parting {
    Ended(Ending),
    /// The match goes on there.
    Follow(Successor),
    /// From a guest: it goes on under the heir, and has not quit.
    Followed,
    /// To a rival: the match goes on here.
    Reigns,
}

impl Parting {
    pub fn to_reason(&self) -> Bytes {
        encode(self).into()
    }

    pub fn from_reason(reason: &[u8]) -> Option<Self> {
        decode(reason).ok()
    }
}

/// Whether a bequest is within its limit.
pub fn is_light(bequest: &Value) -> bool {
    bequest.weight_within(MAX_BEQUEST).is_some()
}
