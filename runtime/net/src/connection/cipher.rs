//! Sealing and opening datagrams, each at most once.

use snow::StatelessTransportState;

use crate::wire::{self, Route, SEALED_HEADER};

const TAG: usize = 16;
/// What sealing adds.
pub(super) const SEAL: usize = SEALED_HEADER + TAG;
/// A datagram that this many others have overtaken is dropped.
const WINDOW: u64 = 1024;

pub(super) struct Cipher {
    keys: StatelessTransportState,
    peer_route: Route,
    sent: u64,
    /// One more than the highest nonce opened.
    expected: u64,
    /// A bit for each of the last `WINDOW` nonces, in a ring.
    opened: [u64; WINDOW as usize / 64],
}

pub(super) struct Opened<'a> {
    pub frames: &'a [u8],
    pub is_newest: bool,
}

impl Cipher {
    pub fn new(keys: StatelessTransportState, peer_route: Route) -> Self {
        Self { keys, peer_route, sent: 0, expected: 0, opened: Default::default() }
    }

    pub fn seal(&mut self, frames: &[u8]) -> Vec<u8> {
        let mut datagram = vec![0; frames.len() + SEAL];
        let (header, body) = datagram.split_at_mut(SEALED_HEADER);
        header.copy_from_slice(&wire::sealed_header(self.peer_route, self.sent as u16));
        self.keys.write_message(self.sent, frames, body).expect("there is room for the tag");
        self.sent += 1;
        datagram
    }

    pub fn open<'a>(
        &mut self,
        counter: u16,
        ciphertext: &[u8],
        buffer: &'a mut [u8],
    ) -> Option<Opened<'a>> {
        // Only the low bits travel. The nonce is the nearest one that has them.
        let ahead = counter.wrapping_sub(self.expected as u16).cast_signed();
        let nonce = self.expected.checked_add_signed(ahead.into())?;
        let is_newest = nonce >= self.expected;
        let (word, bit) = place(nonce);
        if !is_newest && (self.expected - nonce > WINDOW || self.opened[word] & bit != 0) {
            return None;
        }
        let length = self.keys.read_message(nonce, ciphertext, buffer).ok()?;
        for (word, bit) in (self.expected..nonce).take(WINDOW as usize).map(place) {
            self.opened[word] &= !bit;
        }
        self.opened[word] |= bit;
        self.expected = self.expected.max(nonce + 1);
        Some(Opened { frames: &buffer[..length], is_newest })
    }
}

fn place(nonce: u64) -> (usize, u64) {
    ((nonce % WINDOW / 64) as usize, 1 << (nonce % 64))
}
