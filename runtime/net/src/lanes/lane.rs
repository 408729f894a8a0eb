//! One channel: a stream of messages, each after its length, cut into numbered chunks.

use std::{mem, time::Duration};

use bytes::{Buf, Bytes, BytesMut};
use octets::{Octets, OctetsMut};
use renet::RenetClient;

use super::{Path, pacer::Pacer};
use crate::{Channel, MAX_MESSAGE};

pub(super) const CHUNK: usize = 1160;
/// How many chunks a sender may be ahead of those that the receiver has taken in order.
const SPAN: u64 = 2048;
/// Enough for renet, which disconnects when a channel is full, to hold a whole span.
pub(super) const MEMORY: usize = SPAN as usize * CHUNK;

pub(super) struct Lane {
    id: u8,
    pub pacer: Pacer,
    capacity: usize,
    outgoing: BytesMut,
    incoming: BytesMut,
    unacknowledged: usize,
    /// Counts of chunks.
    sent: u64,
    taken_by_peer: u64,
    taken: u64,
}

impl Lane {
    pub fn new(channel: Channel) -> Self {
        Self {
            id: channel as u8,
            pacer: Pacer::new(),
            // Files are queued as room appears. Messages cannot wait, so they get more.
            capacity: MAX_MESSAGE * if channel == Channel::Files { 4 } else { 16 },
            outgoing: BytesMut::new(),
            incoming: BytesMut::new(),
            unacknowledged: 0,
            sent: 0,
            taken_by_peer: 0,
            taken: 0,
        }
    }

    pub fn room(&self) -> usize {
        self.capacity.saturating_sub(self.outgoing.len())
    }

    pub fn has_queue(&self) -> bool {
        !self.outgoing.is_empty()
    }

    #[must_use]
    pub fn queue(&mut self, message: &[u8]) -> bool {
        // The lengths take room too, but a caller who adds up its messages need not know that.
        let slack = self.capacity;
        if message.len() > MAX_MESSAGE
            || self.outgoing.len() + message.len() > self.capacity + slack
        {
            return false;
        }
        let mut length = [0; 8];
        let mut writer = OctetsMut::with_slice(&mut length);
        writer.put_varint(message.len() as u64).expect("eight bytes hold any varint");
        let written = writer.off();
        self.outgoing.extend_from_slice(&length[..written]);
        self.outgoing.extend_from_slice(message);
        true
    }

    /// The size of the next chunk, unless it has to wait for the peer.
    fn next_chunk(&self) -> Option<usize> {
        let may_send = self.sent - self.taken_by_peer < SPAN
            && self.unacknowledged < self.pacer.window()
            && !self.outgoing.is_empty();
        may_send.then(|| self.outgoing.len().min(CHUNK))
    }

    /// Hands renet what may be sent now, and says whether there was any.
    pub fn feed(&mut self, now: Duration, path: Path, renet: &mut RenetClient) -> bool {
        if self.outgoing.is_empty() {
            return false;
        }
        self.pacer.adjust(now, path);
        let before = self.sent;
        while let Some(size) = self.next_chunk().filter(|&size| self.pacer.admit(now, size)) {
            renet.send_message(self.id, split(&mut self.outgoing, size));
            self.unacknowledged += size;
            self.sent += 1;
        }
        if !self.outgoing.is_empty() {
            self.pacer.note_backlog();
        }
        self.sent > before
    }

    pub fn wake(&self) -> Option<Duration> {
        self.next_chunk().map(|size| self.pacer.ready_at(size))
    }

    pub fn count_unacknowledged(&mut self, renet: &RenetClient) {
        let unacknowledged = MEMORY - renet.channel_available_memory(self.id);
        self.pacer.count_acknowledged(self.unacknowledged.saturating_sub(unacknowledged));
        self.unacknowledged = unacknowledged;
    }

    pub fn is_acknowledged(&self) -> bool {
        self.unacknowledged == 0
    }

    pub fn peer_has_taken(&mut self, low_bits: u16) {
        // One that was overtaken on the way looks like a leap past what has been sent.
        let taken =
            self.taken_by_peer + u64::from(low_bits.wrapping_sub(self.taken_by_peer as u16));
        if taken <= self.sent {
            self.taken_by_peer = taken;
        }
    }

    /// Bounds what a peer can make us hold.
    pub fn accepts(&self, chunk: u64, size: usize) -> bool {
        chunk < self.taken + SPAN && (1..=CHUNK).contains(&size)
    }

    pub fn taken(&self) -> u16 {
        self.taken as u16
    }

    /// Delivers the messages that are now whole, and gives the bytes that it took. `None` if the peer
    /// announces too long a one.
    pub fn take(
        &mut self,
        renet: &mut RenetClient,
        mut deliver: impl FnMut(Bytes),
    ) -> Option<usize> {
        let mut bytes = 0;
        while let Some(chunk) = renet.receive_message(self.id) {
            self.incoming.extend_from_slice(&chunk);
            self.taken += 1;
            bytes += chunk.len();
        }
        loop {
            let mut reader = Octets::with_slice(&self.incoming);
            let Ok(length) = reader.get_varint() else { return Some(bytes) };
            let length = usize::try_from(length).ok().filter(|&length| length <= MAX_MESSAGE)?;
            if reader.cap() < length {
                return Some(bytes);
            }
            self.incoming.advance(reader.off());
            deliver(split(&mut self.incoming, length));
        }
    }
}

/// Lets go of the buffer with its last bytes, so that an idle connection holds no memory.
fn split(buffer: &mut BytesMut, length: usize) -> Bytes {
    if length == buffer.len() { mem::take(buffer) } else { buffer.split_to(length) }.freeze()
}
