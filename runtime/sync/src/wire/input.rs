//! A guest's report: which snapshots it has, and the inputs that no tick has taken yet.

use std::sync::Arc;

use kumpu_net::MAX_UNRELIABLE;
use kumpu_sim::{Input, Tick, Type, Value};

use super::{Epoch, Malformed, Reader, Writer, read_value, write_value};

/// Seats on one connection.
pub const MAX_SEATS: usize = 64;
/// The newest entries that are sent. An older one would come too late to be held for a tick, so it
/// goes only if it has a pulse.
const REPEATS: usize = 5;

/// A clock, or the difference of two, in sixteenths of a tick. It wraps around.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp(pub u16);

impl Stamp {
    pub fn of(ticks: f64) -> Self {
        Self((ticks * 16.0) as i64 as u16)
    }

    pub fn minus(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }

    /// The count of ticks that it stands for, given one that is less than 2,048 off.
    pub fn near(self, ticks: f64) -> f64 {
        ticks + f64::from(self.minus(Self::of(ticks)).0 as i16) / 16.0
    }
}

/// A seat's input from `tick` on. A guest makes one whenever it changes or has a pulse.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Rises from 1, whatever the clocks do.
    pub id: u64,
    pub tick: Tick,
    pub input: Input,
}

#[derive(Default)]
pub struct Report {
    /// Whose declarations number the fields.
    pub epoch: Epoch,
    pub sent_at: Stamp,
    /// How far behind the guest's own bodies it draws the others.
    pub delay: Stamp,
    /// The newest datagram that came, with a bit for it and each of the 63 before it.
    pub newest: u16,
    pub received: u64,
    pub seats: Vec<(usize, Vec<Entry>)>,
}

impl Report {
    /// Notes that the datagram with this number has come.
    pub fn note(&mut self, sequence: u16) {
        match sequence.wrapping_sub(self.newest) as i16 {
            newer @ 0.. => {
                self.received = self.received.checked_shl(newer as u32).unwrap_or(0) | 1;
                self.newest = sequence;
            }
            older => self.received |= 1u64.checked_shl(older.unsigned_abs().into()).unwrap_or(0),
        }
    }

    /// As few datagrams as give each seat its oldest entries.
    pub fn write<'a, E: ExactSizeIterator<Item = &'a Entry>>(
        &self,
        ty: &Type,
        seats: impl Iterator<Item = E>,
    ) -> Vec<Vec<u8>> {
        let (mut datagrams, mut out) = (Vec::new(), self.begin());
        for (seat, entries) in seats.enumerate() {
            let stale = entries.len().saturating_sub(REPEATS);
            let counts =
                |(at, entry): &(usize, &Entry)| *at >= stale || !entry.input.pulses.is_empty();
            let mut entries = entries.enumerate().filter(counts).map(|(_, entry)| entry).peekable();
            if entries.peek().is_none() {
                continue;
            }
            if out.size() > MAX_UNRELIABLE - kumpu_sim::limits::INPUT - 64 {
                out.bit(false);
                datagrams.push(std::mem::replace(&mut out, self.begin()).finish());
            }
            out.bit(true);
            out.count(seat);
            let (mut id, mut tick, mut before) = (0, 0, Value::Nil);
            for entry in entries {
                let (mark, fields) = (out.mark(), number_fields(ty, &entry.input));
                out.bit(true);
                out.count((entry.id - id - 1) as usize);
                out.signed(entry.tick.0 as i64 - tick, 1);
                write_value(&mut out, &fields, &before);
                if out.size() >= MAX_UNRELIABLE {
                    out.back_to(mark);
                    break;
                }
                (id, tick, before) = (entry.id, entry.tick.0 as i64, fields);
            }
            out.bit(false);
        }
        out.bit(false);
        datagrams.push(out.finish());
        datagrams
    }

    fn begin(&self) -> Writer {
        let mut out = Writer::default();
        out.number(self.epoch.into(), 2);
        out.bits(self.sent_at.0.into(), 16);
        out.number(self.delay.0.into(), 8);
        out.bits(self.newest.into(), 16);
        if out.bit(self.received != u64::MAX) {
            out.wide(self.received, 64);
        }
        out
    }

    /// `inputs` gives `rules.input` as it was in an epoch. Entries of one long past are skipped.
    pub fn read<'a>(
        payload: &[u8],
        inputs: impl FnOnce(Epoch) -> Option<&'a Type>,
    ) -> Result<Self, Malformed> {
        let input = &mut Reader::new(payload);
        let (epoch, sent_at) = (input.id(2)?, Stamp(input.bits(16)? as u16));
        let (delay, newest) = (Stamp(input.number(8)? as u16), input.bits(16)? as u16);
        let received = if input.bit()? { input.wide(64)? } else { u64::MAX };
        let mut report = Self { epoch, sent_at, delay, newest, received, seats: Vec::new() };
        let Some(ty) = inputs(epoch) else { return Ok(report) };
        while input.bit()? {
            let (seat, mut entries) = (input.count(MAX_SEATS)?, Vec::new());
            let (mut id, mut tick, mut fields) = (0u64, 0i64, Value::Nil);
            while input.bit()? {
                id = id
                    .checked_add(input.number(0)? + 1)
                    .filter(|id| id >> 48 == 0)
                    .ok_or(Malformed)?;
                tick = tick
                    .checked_add(input.signed(1)?)
                    .filter(|&tick| tick >= 0)
                    .ok_or(Malformed)?;
                fields = read_value(input, &fields)?;
                entries.push(Entry {
                    id,
                    tick: Tick(tick as u64),
                    input: name_fields(ty, &fields),
                });
            }
            report.seats.push((seat, entries));
        }
        Ok(report)
    }
}

fn number_fields(ty: &Type, input: &Input) -> Value {
    let mut fields = vec![Value::Nil; ty.fields().len()];
    for (name, value) in input.held.iter().chain(&input.pulses) {
        ty.field(name).into_iter().for_each(|at| fields[at] = value.clone());
    }
    Value::List(Arc::new(fields))
}

fn name_fields(ty: &Type, fields: &Value) -> Input {
    let mut input = Input::default();
    for (field, value) in
        ty.fields().iter().zip(fields.items()).filter(|(_, value)| **value != Value::Nil)
    {
        let list = if field.ty.pulse { &mut input.pulses } else { &mut input.held };
        list.push((field.name.clone(), value.clone()));
    }
    input
}
