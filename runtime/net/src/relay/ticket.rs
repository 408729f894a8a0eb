//! What ties an online code to its host.
//!
//! A code is 44 bits of a hash of the host's keys, which alone would be too few to keep a relay from
//! finding keys of its own with that code. So the hash must also begin with 20 zero bits. That costs
//! a host a million hashes, a guest one, and a forger 2⁶⁴.

use crate::{PublicKey, code::OnlineCode, secret::leading_u64};

const CODE_BITS: u32 = 4 * (OnlineCode::LENGTH as u32 - 1);
/// About half a millisecond's work, so that the match goes on meanwhile.
const TRIES_AT_ONCE: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ticket {
    /// What the host proves to its guests.
    pub host: PublicKey,
    /// What its agent proves to the relay, so that nobody else can register the code.
    pub agent: PublicKey,
    pub nonce: u64,
}

impl Ticket {
    /// `None` if the nonce is not a right one.
    pub fn code(&self) -> Option<OnlineCode> {
        hash(&self.keys(), self.nonce).map(OnlineCode::new)
    }

    /// Looks a little further for a right nonce.
    pub fn search(&mut self) -> Option<OnlineCode> {
        let (keys, end) = (self.keys(), self.nonce + TRIES_AT_ONCE);
        self.nonce = (self.nonce..end).find(|&nonce| hash(&keys, nonce).is_some()).unwrap_or(end);
        self.code()
    }

    fn keys(&self) -> [u8; 32] {
        blake3::derive_key("kumpu online code", &[self.host.0, self.agent.0].concat())
    }
}

fn hash(keys: &[u8; 32], nonce: u64) -> Option<u64> {
    let number = leading_u64(blake3::keyed_hash(keys, &nonce.to_be_bytes()).as_bytes());
    (number >> CODE_BITS == 0).then_some(number)
}
