//! One established connection: what it does with a sealed datagram, and what it puts in its own.

mod cipher;
mod frame;
mod rtt;

use std::{net::SocketAddr, time::Duration};

use bytes::Bytes;
use octets::Octets;

use crate::{
    Closed, ConnectionId, Event, MAX_DATAGRAM, MAX_REASON,
    event::Outbox,
    handshake::{Agreement, Cookies},
    lanes::Lanes,
};
use cipher::{Cipher, SEAL};
use frame::{Frame, Status};
use rtt::Rtt;

/// Frames are packed up to this, which with the seal fits the smallest IPv6 packet.
const ROOM: usize = 1232 - SEAL;
const TIMEOUT: Duration = Duration::from_secs(10);
/// A status rides along this often, and goes alone if it has had no ride for `KEEP_ALIVE`.
const STATUS_EVERY: Duration = Duration::from_millis(250);
const KEEP_ALIVE: Duration = Duration::from_secs(1);
/// How often a proof, a probe or a goodbye is said again.
const REPEAT_EVERY: Duration = Duration::from_millis(100);
const LINGER: Duration = Duration::from_secs(1);

pub(crate) struct Connection {
    id: ConnectionId,
    address: SocketAddr,
    cipher: Cipher,
    pub lanes: Lanes,
    rtt: Rtt,
    /// Payloads for the next flush, end to end, and their lengths.
    unreliable: (Vec<u8>, Vec<usize>),
    heard_at: Duration,
    /// `None` when a status should go at once.
    status_at: Option<Duration>,
    probe_after: Duration,
    proof: Option<Repeated>,
    goodbye: Option<(Repeated, Duration)>,
}

struct Repeated {
    bytes: Vec<u8>,
    due: Duration,
}

impl Repeated {
    fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, due: Duration::ZERO }
    }

    fn poll(&mut self, now: Duration) -> Option<&[u8]> {
        (self.due <= now).then(|| {
            self.due = now + REPEAT_EVERY;
            self.bytes.as_slice()
        })
    }
}

/// The connection is over, and its owner has been told all there is to tell.
pub(crate) struct Over;

impl Connection {
    pub fn new(now: Duration, id: ConnectionId, agreement: Agreement, lanes: Lanes) -> Self {
        Self {
            id,
            address: agreement.address,
            cipher: Cipher::new(agreement.keys, agreement.peer_route),
            lanes,
            rtt: Rtt::new(agreement.took),
            unreliable: Default::default(),
            heard_at: now,
            status_at: None,
            probe_after: now,
            proof: agreement.proof.map(Repeated::new),
            goodbye: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.goodbye.is_none()
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn rtt(&self) -> Duration {
        self.rtt.smoothed()
    }

    pub fn send_unreliable(&mut self, payload: &[u8]) {
        self.unreliable.0.extend_from_slice(payload);
        self.unreliable.1.push(payload.len());
    }

    pub fn close(&mut self, now: Duration, reason: &[u8]) {
        self.say_goodbye(now, Frame::Close(&reason[..reason.len().min(MAX_REASON)]));
    }

    fn abort(&mut self, now: Duration, outbox: &mut Outbox) {
        self.report(Closed::Misbehaved, outbox);
        self.say_goodbye(now, Frame::Abort);
    }

    fn say_goodbye(&mut self, now: Duration, frame: Frame) {
        self.goodbye.get_or_insert_with(|| (Repeated::new(frame.to_vec()), now + LINGER));
    }

    fn report(&self, why: Closed, outbox: &mut Outbox) -> Over {
        if self.is_open() {
            outbox.events.push_back(Event::Closed { id: self.id, why });
        }
        Over
    }

    fn send_alone(&mut self, to: SocketAddr, frame: Frame, outbox: &mut Outbox) {
        outbox.datagrams.push_back((to, self.cipher.seal(&frame.to_vec())));
    }

    pub fn handle(
        &mut self,
        now: Duration,
        from: SocketAddr,
        (counter, ciphertext): (u16, &[u8]),
        cookies: &Cookies,
        outbox: &mut Outbox,
    ) -> Result<(), Over> {
        let mut buffer = [0; MAX_DATAGRAM];
        let Some(opened) = self.cipher.open(counter, ciphertext, &mut buffer) else {
            return Ok(());
        };
        self.heard_at = now;
        self.proof = None;

        let mut reader = Octets::with_slice(opened.frames);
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
                    let payload = Bytes::copy_from_slice(payload);
                    outbox.events.push_back(Event::Unreliable { id: self.id, payload });
                }
                Some(Frame::Reliable(packet)) => self.take_reliable(now, packet, outbox),
                Some(Frame::Status(status)) => self.take_status(now, status),
                Some(Frame::Probe(cookie)) => {
                    self.send_alone(self.address, Frame::ProbeReply(cookie), outbox);
                }
                Some(Frame::ProbeReply(cookie)) => {
                    if cookies.is_valid(now, from, cookie) {
                        self.address = from;
                    }
                }
                Some(Frame::CloseReply) | None => self.abort(now, outbox),
            }
        }

        // The peer may have moved. Until it shows that it receives there, the new address gets no
        // more than it sent, since a peer can put anybody's address on a datagram.
        if from != self.address && opened.is_newest && now >= self.probe_after {
            let probe = Frame::Probe(cookies.issue(now, from));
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
        self.lanes.receive(now, packet, |channel, message| {
            outbox.events.push_back(Event::Message { id, channel, message });
        });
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

    /// `scratch` is only there to be reused.
    pub fn flush(
        &mut self,
        now: Duration,
        scratch: &mut Vec<u8>,
        outbox: &mut Outbox,
    ) -> Result<(), Over> {
        if now >= self.heard_at + TIMEOUT {
            return Err(self.report(Closed::TimedOut, outbox));
        }
        if let Some(proof) = self.proof.as_mut().and_then(|proof| proof.poll(now)) {
            outbox.datagrams.push_back((self.address, proof.to_vec()));
        }
        if self.is_open() {
            self.pack(now, scratch, outbox);
        }
        if self.lanes.is_broken() {
            self.abort(now, outbox);
        }
        if let Some((goodbye, until)) = &mut self.goodbye {
            if now >= *until {
                return Err(Over);
            }
            if let Some(frame) = goodbye.poll(now) {
                outbox.datagrams.push_back((self.address, self.cipher.seal(frame)));
            }
        }
        Ok(())
    }

    /// Sends each unreliable payload in a datagram of its own, and the rest in the room beside them.
    fn pack(&mut self, now: Duration, frames: &mut Vec<u8>, outbox: &mut Outbox) {
        let has_ride = !self.unreliable.1.is_empty();
        let packets = self.lanes.flush(now, self.rtt.path(), has_ride);
        let has_ride = has_ride || !packets.is_empty();
        let interval = if has_ride { STATUS_EVERY } else { KEEP_ALIVE };
        let is_status_due = self.status_at.is_none_or(|at| now >= at + interval);
        let status = (is_status_due || has_ride && self.lanes.wants_status()).then(|| {
            self.status_at = Some(now);
            let taken = self.lanes.report_taken();
            // 0 would come back as "no echo".
            Frame::Status(Status { clock: Rtt::clock(now).max(1), echo: self.rtt.echo(now), taken })
        });

        // renet's acknowledgement is small and comes last. It has the best chance of a ride first.
        let (data, ack) = packets.split_at(packets.len().saturating_sub(1));
        let reliable = ack.iter().chain(data).map(|packet| Frame::Reliable(packet));
        let mut riders = status.into_iter().chain(reliable).peekable();
        let (mut payloads, mut lengths) = (self.unreliable.0.as_slice(), self.unreliable.1.iter());
        loop {
            let payload = lengths.next().and_then(|&length| payloads.split_off(..length));
            let payload = payload.map(Frame::Unreliable);
            frames.clear();
            let room = ROOM - payload.map_or(0, Frame::size);
            while let Some(rider) = riders.next_if(|rider| {
                frames.len() + rider.size() <= room || frames.is_empty() && payload.is_none()
            }) {
                rider.write(frames);
            }
            match payload {
                Some(payload) => payload.write(frames),
                None if frames.is_empty() => break,
                None => {}
            }
            outbox.datagrams.push_back((self.address, self.cipher.seal(frames)));
        }
        self.unreliable.0.clear();
        self.unreliable.1.clear();
    }

    /// When `flush` next has something to do.
    pub fn wake(&self) -> Duration {
        let own = match &self.goodbye {
            Some((goodbye, until)) => goodbye.due.min(*until),
            None if !self.unreliable.1.is_empty() => Duration::ZERO,
            None => {
                self.lanes.wake().min(self.status_at.map_or(Duration::ZERO, |at| at + KEEP_ALIVE))
            }
        };
        let proof = self.proof.as_ref().map_or(Duration::MAX, |proof| proof.due);
        own.min(proof).min(self.heard_at + TIMEOUT)
    }
}
