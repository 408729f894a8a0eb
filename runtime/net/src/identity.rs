//! A device's long-lived key, and the Noise handshake that proves it.

use std::fmt;

use rand::{Rng, SeedableRng, rngs::StdRng};
use serde::{Deserialize, Serialize};
use snow::{
    Builder, HandshakeState,
    params::{CipherChoice, DHChoice, HashChoice},
    resolvers::{CryptoResolver, DefaultResolver},
    types::{Cipher, Dh, Hash, Random},
};

use crate::PROTOCOL;

const NOISE: &str = "Noise_XX_25519_ChaChaPoly_BLAKE2s";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PublicKey(pub [u8; 32]);

/// 64 hexadecimal digits.
impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_string()[..8])
    }
}

#[derive(Clone)]
pub struct Identity {
    secret: [u8; 32],
    public: PublicKey,
}

impl Identity {
    /// Any 32 random bytes make a key.
    pub fn from_secret(secret: [u8; 32]) -> Self {
        let mut pair = DefaultResolver.resolve_dh(&DHChoice::Curve25519).expect("is compiled in");
        pair.set(&secret);
        Self { secret, public: PublicKey(pair.pubkey().try_into().expect("is an X25519 key")) }
    }

    pub fn public(&self) -> PublicKey {
        self.public
    }

    /// `seed` decides the ephemeral key.
    pub(crate) fn initiate(&self, seed: [u8; 32]) -> HandshakeState {
        self.handshake(seed, |builder| builder.build_initiator())
    }

    pub(crate) fn respond(&self, seed: [u8; 32]) -> HandshakeState {
        self.handshake(seed, |builder| builder.build_responder())
    }

    fn handshake(
        &self,
        seed: [u8; 32],
        build: impl FnOnce(Builder) -> Result<HandshakeState, snow::Error>,
    ) -> HandshakeState {
        let prologue = format!("kumpu {PROTOCOL}");
        let pattern = NOISE.parse().expect("is a Noise protocol name");
        Builder::with_resolver(pattern, Box::new(Seeded(seed)))
            .local_private_key(&self.secret)
            .and_then(|builder| builder.prologue(prologue.as_bytes()))
            .and_then(build)
            .expect("every part of the pattern is given and compiled in")
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Identity({:?})", self.public)
    }
}

/// snow's own primitives, with randomness from the endpoint's seed so that a test repeats exactly.
struct Seeded([u8; 32]);

impl CryptoResolver for Seeded {
    fn resolve_rng(&self) -> Option<Box<dyn Random>> {
        Some(Box::new(Stream(StdRng::from_seed(self.0))))
    }

    fn resolve_dh(&self, choice: &DHChoice) -> Option<Box<dyn Dh>> {
        DefaultResolver.resolve_dh(choice)
    }

    fn resolve_hash(&self, choice: &HashChoice) -> Option<Box<dyn Hash>> {
        DefaultResolver.resolve_hash(choice)
    }

    fn resolve_cipher(&self, choice: &CipherChoice) -> Option<Box<dyn Cipher>> {
        DefaultResolver.resolve_cipher(choice)
    }
}

struct Stream(StdRng);

impl Random for Stream {
    fn try_fill_bytes(&mut self, destination: &mut [u8]) -> Result<(), snow::Error> {
        self.0.fill_bytes(destination);
        Ok(())
    }
}
