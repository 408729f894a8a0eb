//! Sealing and opening datagrams, each at most once.
//!
//! This is Noise's transport phase with ring's ChaCha20-Poly1305, which works in place and is several
//! times as fast as snow's on short messages.

use bytes::{Bytes, BytesMut};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};

use crate::{
    Route,
    handshake::Keys,
    wire::{self, SEALED_HEADER, Sealed},
};

const TAG: usize = 16;
/// What sealing adds.
pub(super) const SEAL: usize = SEALED_HEADER + TAG;
/// A datagram that this many others have overtaken is dropped.
const WINDOW: u64 = 1024;

pub(super) struct Cipher {
    sending: LessSafeKey,
    receiving: LessSafeKey,
    peer_route: Route,
    sent: u64,
    /// One more than the highest nonce opened.
    expected: u64,
    /// A bit for each of the last `WINDOW` nonces, in a ring.
    opened: [u64; WINDOW as usize / 64],
}

pub(super) struct Opened {
    pub frames: Bytes,
    pub is_newest: bool,
}

impl Cipher {
    pub fn new(keys: Keys, peer_route: Route) -> Self {
        let [sending, receiving] = [keys.sending, keys.receiving].map(|key| {
            LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &key).expect("a key has 32 bytes"))
        });
        Self { sending, receiving, peer_route, sent: 0, expected: 0, opened: Default::default() }
    }

    /// Makes a datagram in the empty `buffer`, of the frames that `write` adds to it.
    pub fn seal(&mut self, buffer: &mut BytesMut, write: impl FnOnce(&mut BytesMut)) {
        buffer.extend_from_slice(&wire::sealed_header(self.peer_route, self.sent as u16));
        write(buffer);
        let frames = &mut buffer[SEALED_HEADER..];
        let tag = self.sending.seal_in_place_separate_tag(widen(self.sent), Aad::empty(), frames);
        buffer.extend_from_slice(tag.expect("a datagram is not too long to seal").as_ref());
        self.sent += 1;
    }

    /// The frames are split off the empty `buffer`.
    pub fn open(&mut self, sealed: Sealed, buffer: &mut BytesMut) -> Option<Opened> {
        // Only the low bits travel. The nonce is the nearest one that has them.
        let ahead = sealed.counter.wrapping_sub(self.expected as u16).cast_signed();
        let nonce = self.expected.checked_add_signed(ahead.into())?;
        let is_newest = nonce >= self.expected;
        let (word, bit) = place(nonce);
        if !is_newest && (self.expected - nonce > WINDOW || self.opened[word] & bit != 0) {
            return None;
        }
        buffer.extend_from_slice(sealed.ciphertext);
        let length = self.receiving.open_in_place(widen(nonce), Aad::empty(), buffer).ok()?.len();
        for (word, bit) in (self.expected..nonce).take(WINDOW as usize).map(place) {
            self.opened[word] &= !bit;
        }
        self.opened[word] |= bit;
        self.expected = self.expected.max(nonce + 1);
        Some(Opened { frames: buffer.split_to(length).freeze(), is_newest })
    }
}

/// As Noise lays a nonce out for this cipher.
fn widen(nonce: u64) -> Nonce {
    let mut bytes = [0; 12];
    bytes[4..].copy_from_slice(&nonce.to_le_bytes());
    Nonce::assume_unique_for_key(bytes)
}

fn place(nonce: u64) -> (usize, u64) {
    ((nonce % WINDOW / 64) as usize, 1 << (nonce % 64))
}
