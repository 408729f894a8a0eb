//! What an endpoint has to hand back, and the memory that it is made in.

use std::{collections::VecDeque, net::SocketAddr};

use bytes::{Bytes, BytesMut};

use crate::{Event, MAX_DATAGRAM};

/// Whoever keeps one datagram keeps this much alive.
const BLOCK: usize = 8 << 10;

#[derive(Default)]
pub(crate) struct Outbox {
    pub datagrams: VecDeque<(SocketAddr, Bytes)>,
    pub events: VecDeque<Event>,
    /// Datagrams are split off this, so that they need no allocation of their own.
    block: BytesMut,
}

impl Outbox {
    /// An empty buffer with room for a datagram. Split off what is to be kept.
    pub fn buffer(&mut self) -> &mut BytesMut {
        self.block.clear();
        if !self.block.try_reclaim(MAX_DATAGRAM) {
            self.block = BytesMut::with_capacity(BLOCK);
        }
        &mut self.block
    }

    pub fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        self.send_with(to, |buffer| buffer.extend_from_slice(datagram));
    }

    pub fn send_with(&mut self, to: SocketAddr, write: impl FnOnce(&mut BytesMut)) {
        write(self.buffer());
        self.datagrams.push_back((to, self.block.split().freeze()));
    }
}
