//! What a connection does with a sealed datagram.

use std::{net::SocketAddr, time::Duration};

use bytes::Bytes;
use octets::Octets;

use super::{
    Connection, Over, REPEAT_EVERY,
    frame::{Frame, Status},
};
use crate::{Closed, Event, outbox::Outbox, secret::Secret, wire::Sealed};

impl Connection {
    pub fn handle(
        &mut self,
        now: Duration,
        from: SocketAddr,
        sealed: Sealed,
        secret: &Secret,
        outbox: &mut Outbox,
    ) -> Result<(), Over> {
        let Some(opened) = self.cipher.open(sealed, outbox.buffer()) else { return Ok(()) };
        self.heard_at = now;
        self.proof = None;
        if self.allowance.as_mut().is_some_and(|allowance| !allowance.take(now, 1.0)) {
            self.abort(now, outbox);
        }

        let mut reader = Octets::with_slice(&opened.frames);

        while reader.cap() > 0 {
            match Frame::read(&mut reader) {
                Some(Frame::Close(reason)) => {
                    let why = Closed::ByPeer(Bytes::copy_from_slice(reason));
                    return Err(self.accept_goodbye(why, outbox));
                }
                Some(Frame::Abort) => return Err(self.accept_goodbye(Closed::Misbehaved, outbox)),
                Some(Frame::CloseReply) if !self.is_open() => return Err(Over),
                _ if !self.is_open() => break,
                Some(Frame::Unreliable(payload)) => {
                    let payload = opened.frames.slice_ref(payload);
                    outbox.events.push_back(Event::Unreliable { id: self.id, payload });
                }
                Some(Frame::Reliable(packet)) if self.has_channels => {
                    self.take_reliable(now, packet, outbox);
                }
                Some(Frame::Status(status)) => self.take_status(now, status),
                // These two end a datagram, so that one is never answered with many.
                Some(Frame::Probe(cookie)) => {
                    self.send_alone(self.address, Frame::ProbeReply(cookie), outbox);
                    break;
                }
                Some(Frame::ProbeReply(cookie)) => {
                    if secret.is_cookie(now, from, cookie) {
                        self.address = from;
                    }
                    break;
                }
                _ => self.abort(now, outbox),
            }
        }

        // The peer may have moved. Until it shows that it receives there, the new address gets no
        // more than it sent, since a peer can put anybody's address on a datagram.
        if from != self.address && opened.is_newest && now >= self.probe_after {
            let probe = Frame::Probe(secret.cookie(now, from));
            if probe.size() <= opened.frames.len() {
                self.probe_after = now + REPEAT_EVERY;
                self.send_alone(from, probe, outbox);
            }
        }
        Ok(())
    }

    fn accept_goodbye(&mut self, why: Closed, outbox: &mut Outbox) -> Over {
        self.send_alone(self.address, Frame::CloseReply, outbox);
        self.report(why, outbox)
    }

    fn take_reliable(&mut self, now: Duration, packet: &[u8], outbox: &mut Outbox) {
        let id = self.id;
        let full_chunks = self.lanes.receive(now, packet, |channel, message| {
            outbox.events.push_back(Event::Message { id, channel, message });
        });
        // Twice over, for those that were sent again.
        self.allow(2 * full_chunks);
        if self.lanes.is_broken() {
            self.abort(now, outbox);
        }
    }

    fn take_status(&mut self, now: Duration, status: Status) {
        if !self.rtt.has_heard() {
            // The peer is waiting for its first measurement.
            self.status_at = None;
        }
        self.rtt.hear(now, status.clock, status.echo);
        self.lanes.peer_has_taken(status.taken);
    }
}
