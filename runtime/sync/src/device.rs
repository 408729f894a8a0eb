//! What a peer keeps when it turns from guest to host, or back.

use kumpu_net::{Endpoint, Identity, PublicKey};
use kumpu_pack::Hash;
use kumpu_sim::Options;

use crate::local::Local;
use crate::notices::{Notices, StateWatch};
use crate::replay::Recorder;
use crate::{Lobby, SeatWish, Setup, Stats};

/// Who this device is, and how it runs scripts.
#[derive(Clone)]
pub(crate) struct Device {
    identity: Identity,
    seed: [u8; 32],
    pub options: Options,
}

impl Device {
    pub fn key(&self) -> PublicKey {
        self.identity.public()
    }

    pub fn seed(&self, purpose: &str, count: u64) -> [u8; 32] {
        derive_seed(&self.seed, purpose, count)
    }

    /// This device in its next role, in which nothing random repeats.
    pub fn next(&self) -> Self {
        Self { seed: self.seed("next role", 0), ..self.clone() }
    }

    pub fn endpoint(&self) -> Endpoint {
        Endpoint::new(self.identity.clone(), self.seed("endpoint", 0))
    }
}

/// All that a host or a guest starts from.
pub(crate) struct Baggage {
    pub device: Device,
    pub endpoint: Endpoint,
    pub locals: Vec<Local>,
    /// As the program last saw it, so that it is told only of what has changed.
    pub lobby: Option<Lobby>,
    pub notices: Notices,
    pub watch: StateWatch,
    pub recorder: Option<Recorder>,
    pub stats: Stats,
}

impl Baggage {
    /// With no seats yet.
    pub fn new(Setup { identity, seed, options, seats }: Setup) -> (Self, Vec<SeatWish>) {
        let device = Device { identity, seed, options };
        let (endpoint, (locals, lobby, notices, watch, recorder, stats)) =
            (device.endpoint(), Default::default());
        (Self { device, endpoint, locals, lobby, notices, watch, recorder, stats }, seats)
    }
}

/// 32 bytes for one purpose, from a peer's seed.
pub(crate) fn derive_seed(seed: &[u8; 32], purpose: &str, count: u64) -> [u8; 32] {
    Hash::of(&[seed, purpose.as_bytes(), &count.to_le_bytes()].concat()).0
}
