//! An input that is a conversation. Steps are parted by a mark and not by lengths, so that a
//! mutation of one leaves the others whole.

use std::net::SocketAddr;

const MARK: &[u8] = b"\xfa\x57\xe9";
const MAX_STEPS: usize = 300;

/// Each step's first byte, which says what to do, and the rest.
pub fn split(input: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let mut rest = Some(input);
    let pieces = std::iter::from_fn(move || {
        let all = rest?;
        let end = all.windows(MARK.len()).position(|window| window == MARK);
        rest = end.map(|end| &all[end + MARK.len()..]);
        Some(&all[..end.unwrap_or(all.len())])
    });
    pieces.filter_map(<[u8]>::split_first).map(|(&kind, bytes)| (kind, bytes)).take(MAX_STEPS)
}

pub fn step(kind: u8, bytes: &[u8]) -> Vec<u8> {
    [&[kind], bytes, MARK].concat()
}

/// No datagram leaves the process: these only tell the parties apart.
pub fn address(party: u8) -> SocketAddr {
    ([192, 168, 1, party], 28_560).into()
}
