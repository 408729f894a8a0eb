//! The two reliable channels of a connection, over renet.
//!
//! renet numbers, acknowledges, resends and orders. It has no flow or congestion control, a fixed
//! resend time, and would acknowledge acknowledgements for ever, so those are done here. It is given
//! only chunks that fit a datagram, and never gets to run its slicing, which trusts the peer.

mod lane;
mod pacer;

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
};

use bytes::Bytes;
use octets::Octets;
use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use crate::Channel;
use lane::{CHUNK, Lane, MEMORY};

/// How long an acknowledgement may wait for a datagram to ride in.
pub(crate) const ACK_DELAY: Duration = Duration::from_millis(20);
/// renet's resend time. Its clock is run at the speed that makes this the link's resend time.
const RESEND_TIME: Duration = Duration::from_millis(30);
const MAX_BACKOFF: Duration = Duration::from_secs(1);
/// The most that one flush sends, resends included. Messages go first.
const MAX_BURST: u64 = 128 << 10;
/// renet's largest honest packet. It sends larger ones only if the peer scatters its numbers.
const MAX_PACKET: usize = 1212;

const DATA: u8 = 0;
const ACK: u8 = 4;
const CHANNELS: [Channel; 2] = [Channel::Messages, Channel::Files];

/// What is known of the link.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub rtt: Duration,
    pub resend_after: Duration,
    /// How much of the round trip is spent waiting in a queue.
    pub queueing: Duration,
}

pub(crate) struct Lanes {
    renet: RenetClient,
    lanes: [Lane; 2],
    is_broken: bool,
    flushed_at: Duration,
    /// renet's time, and how much real time its `RESEND_TIME` now stands for.
    clock: Duration,
    resend_after: Duration,
    /// When, by renet's clock, what has been sent may need sending again.
    resends: VecDeque<Duration>,
    /// Since when something has been in flight with no acknowledgement coming.
    waiting_since: Duration,
    ack_due: Option<Duration>,
    /// Sent or received since the last status.
    bytes_moved: usize,
}

impl Lanes {
    pub fn new() -> Self {
        let channels = CHANNELS.map(|channel| ChannelConfig {
            channel_id: channel as u8,
            max_memory_usage_bytes: MEMORY,
            send_type: SendType::ReliableOrdered { resend_time: RESEND_TIME },
        });
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: MAX_BURST,
            server_channels_config: channels.to_vec(),
            client_channels_config: channels.to_vec(),
        });
        renet.set_connected();
        Self {
            renet,
            lanes: CHANNELS.map(Lane::new),
            is_broken: false,
            flushed_at: Duration::ZERO,
            clock: Duration::ZERO,
            resend_after: RESEND_TIME,
            resends: VecDeque::new(),
            waiting_since: Duration::ZERO,
            ack_due: None,
            bytes_moved: 0,
        }
    }

    /// Once true, the connection must be closed.
    pub fn is_broken(&self) -> bool {
        self.is_broken || self.renet.is_disconnected()
    }

    pub fn room_in(&self, channel: Channel) -> usize {
        self.lanes[channel as usize].room()
    }

    pub fn send(&mut self, channel: Channel, message: &[u8]) {
        self.is_broken |= !self.lanes[channel as usize].queue(message);
    }

    /// Gives how many chunks of full size it let us take in order.
    pub fn receive(
        &mut self,
        now: Duration,
        packet: &[u8],
        deliver: impl FnMut(Channel, Bytes),
    ) -> usize {
        // Should a packet find a panic in renet, it costs its sender the connection and no more.
        let result = catch_unwind(AssertUnwindSafe(|| self.try_receive(now, packet, deliver)));
        let taken = result.ok().flatten();
        self.is_broken |= taken.is_none();
        taken.unwrap_or(0) / CHUNK
    }

    fn try_receive(
        &mut self,
        now: Duration,
        packet: &[u8],
        mut deliver: impl FnMut(Channel, Bytes),
    ) -> Option<usize> {
        if packet.first() == Some(&ACK) {
            self.renet.process_packet(packet);
            self.waiting_since = now;
            self.lanes.iter_mut().for_each(|lane| lane.count_unacknowledged(&self.renet));
            if self.lanes.iter().all(Lane::is_acknowledged) {
                self.resends.clear();
            }
            return Some(0);
        }
        let (lane, _) = self.read_data(packet, Lane::accepts)?;
        self.renet.process_packet(packet);
        self.bytes_moved += packet.len();
        // A transfer goes as fast as it is acknowledged.
        let delay = if packet.len() >= CHUNK { Duration::ZERO } else { ACK_DELAY };
        self.ack_due = Some(self.ack_due.unwrap_or(Duration::MAX).min(now + delay));
        self.lanes[lane].take(&mut self.renet, |message| deliver(CHANNELS[lane], message))
    }

    /// The lane of one of renet's data packets and the bytes in its chunks, if all of them `pass`.
    fn read_data(
        &self,
        packet: &[u8],
        pass: impl Fn(&Lane, u64, usize) -> bool,
    ) -> Option<(usize, usize)> {
        let mut reader = Octets::with_slice(packet.strip_prefix(&[DATA])?);
        let _sequence = reader.get_varint().ok()?;
        let index = usize::from(reader.get_u8().ok()?);
        let lane = self.lanes.get(index)?;
        let mut bytes = 0;
        for _ in 0..reader.get_u16().ok()? {
            let number = reader.get_varint().ok()?;
            let length = reader.get_bytes_with_varint_length().ok()?.len();
            bytes += pass(lane, number, length).then_some(length)?;
        }
        Some((index, bytes))
    }

    /// The packets to send now. `has_ride` says that a datagram is leaving anyway.
    pub fn flush(
        &mut self,
        now: Duration,
        path: impl FnOnce() -> Path,
        has_ride: bool,
    ) -> Vec<Vec<u8>> {
        if self.is_at_rest() {
            return Vec::new();
        }
        let path = path();
        self.advance_clock(now, path);
        let mut has_news = false;
        for lane in &mut self.lanes {
            has_news |= lane.feed(now, path, &mut self.renet);
        }
        while self.resends.pop_front_if(|due| *due <= self.clock).is_some() {
            has_news = true;
        }
        let must_ack = self.ack_due.is_some_and(|due| has_ride || due <= now);
        if self.is_broken || !has_news && !must_ack {
            return Vec::new();
        }

        let mut packets = self.renet.get_packets_to_send();
        let mut has_data = false;
        for packet in &packets {
            self.is_broken |= packet.len() > MAX_PACKET;
            if let Some((lane, bytes)) = self.read_data(packet, |_, _, _| true) {
                self.lanes[lane].pacer.count_sent(bytes);
                self.bytes_moved += packet.len();
                has_data = true;
            }
        }
        if has_data {
            self.resends.push_back(self.clock + RESEND_TIME);
        }
        if self.is_broken || !has_data && !must_ack {
            packets.clear();
        } else {
            self.ack_due = None;
        }
        packets
    }

    /// Nearly always so in a match, where snapshots and inputs pass renet by.
    fn is_at_rest(&self) -> bool {
        self.ack_due.is_none() && self.resends.is_empty() && !self.lanes.iter().any(Lane::has_queue)
    }

    fn advance_clock(&mut self, now: Duration, path: Path) {
        let elapsed = now.saturating_sub(self.flushed_at);
        self.flushed_at += elapsed;
        // One resend time is as good as any more, and keeps renet from forgetting what is in flight.
        let step = RESEND_TIME.mul_f64(elapsed.div_duration_f64(self.resend_after).min(1.0));
        if self.resends.is_empty() {
            self.waiting_since = now;
        } else {
            self.clock += step;
            self.renet.update(step);
        }
        let backoff = (now.saturating_sub(self.waiting_since) / 4).min(MAX_BACKOFF);
        self.resend_after = path.resend_after.max(backoff);
    }

    /// During a transfer the pacer needs many measurements, and the sender news of what was taken.
    pub fn wants_status(&self) -> bool {
        self.bytes_moved >= CHUNK
    }

    pub fn report_taken(&mut self) -> [u16; 2] {
        self.bytes_moved = 0;
        self.lanes.each_ref().map(Lane::taken)
    }

    pub fn peer_has_taken(&mut self, taken: [u16; 2]) {
        self.lanes.iter_mut().zip(taken).for_each(|(lane, taken)| lane.peer_has_taken(taken));
    }

    pub fn wake(&self) -> Duration {
        if self.is_at_rest() {
            return Duration::MAX;
        }
        let resend = self.resends.front().map(|due| {
            let share = due.saturating_sub(self.clock).div_duration_f64(RESEND_TIME);
            // Rounding must not wake us a moment too soon.
            self.flushed_at + self.resend_after.mul_f64(share) + Duration::from_micros(1)
        });
        let feeds = self.lanes.iter().filter_map(Lane::wake);
        feeds.chain(resend).chain(self.ack_due).min().unwrap_or(Duration::MAX)
    }
}
