//! What a connection puts in its datagrams, and when.

use std::{net::SocketAddr, time::Duration};

use super::{
    Connection, Over,
    cipher::SEAL,
    frame::{Frame, Status},
    rtt::Rtt,
};
use crate::{Closed, outbox::Outbox, wire::PACKED_SIZE};

/// Frames are packed up to this.
const ROOM: usize = PACKED_SIZE - SEAL;
const TIMEOUT: Duration = Duration::from_secs(10);
/// A status rides along this often, and goes alone if it has had no ride for `KEEP_ALIVE`.
const STATUS_EVERY: Duration = Duration::from_millis(250);
const KEEP_ALIVE: Duration = Duration::from_secs(1);

impl Connection {
    pub fn flush<'a>(
        &mut self,
        now: Duration,
        payloads: impl ExactSizeIterator<Item = &'a [u8]>,
        outbox: &mut Outbox,
    ) -> Result<(), Over> {
        if now >= self.heard_at + TIMEOUT {
            return Err(self.report(Closed::TimedOut, outbox));
        }
        if let Some(proof) = self.proof.as_mut().and_then(|proof| proof.poll(now)) {
            outbox.send(self.address, proof);
        }
        if self.is_open() {
            self.pack(now, payloads, outbox);
        }
        if self.lanes.is_broken() {
            self.abort(now, outbox);
        }
        if let Some((goodbye, until)) = &mut self.goodbye {
            if now >= *until {
                return Err(Over);
            }
            if let Some(frame) = goodbye.poll(now) {
                outbox.send_with(self.address, |buffer| {
                    self.cipher.seal(buffer, |frames| frames.extend_from_slice(frame));
                });
            }
        }
        Ok(())
    }

    /// Sends each unreliable payload in a datagram of its own, and the rest in the room beside them.
    fn pack<'a>(
        &mut self,
        now: Duration,
        mut payloads: impl ExactSizeIterator<Item = &'a [u8]>,
        outbox: &mut Outbox,
    ) {
        let has_ride = payloads.len() > 0;
        let packets = self.lanes.flush(now, || self.rtt.path(), has_ride);
        self.allow(packets.len());
        let status = self.status(now, has_ride || !packets.is_empty());

        // renet's acknowledgement is small and comes last. It has the best chance of a ride first.
        let (data, ack) = packets.split_at(packets.len().saturating_sub(1));
        let reliable = ack.iter().chain(data).map(|packet| Frame::Reliable(packet));
        let mut riders = status.into_iter().chain(reliable).peekable();
        while payloads.len() > 0 || riders.peek().is_some() {
            let payload = payloads.next().map(Frame::Unreliable);
            outbox.send_with(self.address, |buffer| {
                self.cipher.seal(buffer, |frames| {
                    let mut used = payload.map_or(0, Frame::size);
                    while let Some(rider) =
                        riders.next_if(|it| used == 0 || used + it.size() <= ROOM)
                    {
                        used += rider.size();
                        rider.write(frames);
                    }
                    payload.into_iter().for_each(|payload| payload.write(frames));
                });
            });
        }
    }

    fn status(&mut self, now: Duration, has_ride: bool) -> Option<Frame<'static>> {
        let interval = if has_ride { STATUS_EVERY } else { KEEP_ALIVE };
        let is_due = self.status_at.is_none_or(|at| now >= at + interval);
        (is_due || has_ride && self.lanes.wants_status()).then(|| {
            self.status_at = Some(now);
            let taken = self.lanes.report_taken();
            // 0 would come back as "no echo".
            Frame::Status(Status { clock: Rtt::clock(now).max(1), echo: self.rtt.echo(now), taken })
        })
    }

    pub(super) fn send_alone(&mut self, to: SocketAddr, frame: Frame, outbox: &mut Outbox) {
        outbox.send_with(to, |buffer| self.cipher.seal(buffer, |frames| frame.write(frames)));
    }

    /// When `flush` next has something to do.
    pub fn wake(&self) -> Duration {
        let own = match &self.goodbye {
            Some((goodbye, until)) => goodbye.due.min(*until),
            None => {
                self.lanes.wake().min(self.status_at.map_or(Duration::ZERO, |at| at + KEEP_ALIVE))
            }
        };
        let proof = self.proof.as_ref().map_or(Duration::MAX, |proof| proof.due);
        own.min(proof).min(self.heard_at + TIMEOUT)
    }
}
