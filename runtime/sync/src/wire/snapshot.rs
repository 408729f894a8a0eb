//! A datagram of a snapshot. Each object in it is coded against the last sample of that object
//! that the guest acknowledged, so a datagram is of use whatever became of the others.

use std::rc::Rc;

use kumpu_sim::{EntityId, PlayerId, Tick};

use super::bits::Scale;
use super::{
    Cold, Epoch, Flags, Malformed, Placement, Reader, Sample, Writer, read_value, write_value,
};

/// Bytes in a blob. The longest traits are under 2 KiB.
const MAX_BLOB: usize = 4_096;

// Which parts of a sample follow.
const LEVEL: u8 = 1;
const HEIGHT: u8 = 2;
const ROTATION: u8 = 4;
const FLAGS: u8 = 8;
const BLOB: u8 = 16;
const DATA: u8 = 32;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Key {
    Match,
    Player(PlayerId),
    Entity(EntityId),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    pub sequence: u16,
    pub epoch: Epoch,
    pub tick: Tick,
    /// Only the first datagram of a snapshot has a head. It also holds what the guest predicts.
    pub head: Option<Head>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Head {
    /// Whether, with this, the guest has had all that there was when it joined.
    pub whole: bool,
    /// The host's clock less the guest's, when its slowest report since the last snapshot came.
    pub lag: Option<super::Stamp>,
    /// The last input that a tick has taken, for each of the guest's seats.
    pub taken: Vec<u64>,
}

pub struct Update {
    pub key: Key,
    /// The tick of the sample that it was coded against.
    pub baseline: Option<Tick>,
    /// Nothing for an object that is gone.
    pub sample: Option<Sample>,
}

impl Header {
    pub fn write(&self, out: &mut Writer) {
        out.bits(self.sequence.into(), 16);
        out.number(self.epoch.into(), 2);
        out.number(self.tick.0, 14);
        out.bit(self.head.is_some());
        if let Some(Head { whole, lag, taken }) = &self.head {
            out.bit(*whole);
            out.bit(lag.is_some());
            lag.iter().for_each(|lag| out.bits(lag.0.into(), 16));
            out.count(taken.len());
            taken.iter().for_each(|&id| out.number(id, 8));
        }
    }

    pub fn read(input: &mut Reader) -> Result<Self, Malformed> {
        let (sequence, epoch, tick) =
            (input.bits(16)? as u16, input.id(2)?, Tick(input.number(14)?));
        let mut head = None;
        if input.bit()? {
            let whole = input.bit()?;
            let lag = if input.bit()? { Some(super::Stamp(input.bits(16)? as u16)) } else { None };
            let taken = (0..input.count(super::input::MAX_SEATS)?).map(|_| input.number(8));
            head = Some(Head { whole, lag, taken: taken.collect::<Result<_, _>>()? });
        }
        // No match runs this long, and sums of ticks then never overflow.
        if tick.0 >> 48 == 0 { Ok(Self { sequence, epoch, tick, head }) } else { Err(Malformed) }
    }
}

/// Codes a run of objects. Each starts as a copy of the one before, where that is shorter.
pub struct Objects {
    tick: Tick,
    context: Context,
    /// The last object that had no baseline, which stands in as the baseline of the next.
    model: Sample,
}

#[derive(Clone, Copy)]
struct Context {
    kind: u64,
    id: u32,
    /// 0 for gone, 1 for no baseline, or else one more than the baseline's age.
    age: u64,
    parts: u8,
    position: [Scale; 2],
    rotation: Scale,
    exact: Scale,
}

impl Objects {
    pub fn new(tick: Tick) -> Self {
        let (position, rotation, exact) = ([Scale::new(5); 2], Scale::new(4), Scale::new(18));
        let context = Context { kind: 0, id: 0, age: 1, parts: 0, position, rotation, exact };
        Self { tick, context, model: Sample::default() }
    }

    /// Writes an object and gives it its drift, unless that takes `out` past `limit` bytes.
    #[inline]
    pub fn write(
        &mut self,
        out: &mut Writer,
        limit: usize,
        key: Key,
        sample: Option<&mut Sample>,
        baseline: Option<&(Tick, Sample)>,
    ) -> bool {
        let (mark, before) = (out.mark(), self.context);
        let elapsed = baseline.map_or(0, |(tick, _)| self.tick.0 - tick.0);
        let base = baseline.map_or(&self.model, |(_, base)| base);
        match &sample {
            Some(sample) => self.context.write(out, key, sample, base, elapsed),
            None => self.context.introduce(out, key, 0, 0),
        }
        // One more byte holds the mark that ends the run.
        if out.size() >= limit {
            out.back_to(mark);
            self.context = before;
            return false;
        }
        if let Some(sample) = sample {
            sample.drift = drift(sample, base, elapsed);
            if baseline.is_none() {
                self.model = sample.clone();
            }
        }
        true
    }

    pub fn end(out: &mut Writer) {
        out.bits(0b11, 2);
    }

    /// The next object, or nothing at the end. `baselines` gives what the guest had at a tick.
    pub fn read<'a>(
        &mut self,
        input: &mut Reader,
        baselines: impl FnOnce(Key, Tick) -> Option<&'a Sample>,
    ) -> Result<Option<Update>, Malformed> {
        let context = &mut self.context;
        if !input.bit()? {
            context.id = context.id.wrapping_add(1);
        } else if input.bit()? {
            return Ok(None);
        } else {
            context.kind = if input.bit()? { input.bits(2)? } else { context.kind };
            context.id = (i64::from(context.id) + input.signed(1)?) as u32;
            context.age = if input.bit()? { input.number(2)? } else { context.age };
            context.parts = if input.bit()? { input.bits(6)? as u8 } else { context.parts };
        }
        let key = match context.kind {
            0 => Key::Match,
            1 => Key::Player(PlayerId(context.id)),
            _ => Key::Entity(EntityId(context.id)),
        };
        let Some(elapsed) = context.age.checked_sub(1) else {
            return Ok(Some(Update { key, baseline: None, sample: None }));
        };
        let baseline = (elapsed > 0).then(|| Tick(self.tick.0.wrapping_sub(elapsed)));
        let base =
            baseline.map_or(Some(&self.model), |tick| baselines(key, tick)).ok_or(Malformed)?;
        let mut sample = context.read(input, base, elapsed)?;
        sample.drift = drift(&sample, base, elapsed);
        if baseline.is_none() {
            self.model = sample.clone();
        }
        Ok(Some(Update { key, baseline, sample: Some(sample) }))
    }
}

/// Where `base` would be if it had gone on as it was going, and how it was turned.
#[inline]
fn guess(base: &Sample, elapsed: u64) -> ([i32; 3], [i16; 4]) {
    let Placement::Coarse { position, rotation } = base.placement else {
        return ([0; 3], [3, 0, 0, 0]);
    };
    let ahead = |at: usize| ((i64::from(base.drift[at]) * elapsed.min(64) as i64 + 8) >> 4) as i32;
    (std::array::from_fn(|at| position[at].wrapping_add(ahead(at))), rotation)
}

#[inline]
fn drift(sample: &Sample, base: &Sample, elapsed: u64) -> [i32; 3] {
    match (&sample.placement, &base.placement) {
        (Placement::Coarse { position: is, .. }, Placement::Coarse { position: was, .. })
            if (1..=64).contains(&elapsed) && sample.flags == base.flags =>
        {
            std::array::from_fn(|at| is[at].wrapping_sub(was[at]).wrapping_mul(16) / elapsed as i32)
        }
        _ => [0; 3],
    }
}

fn exact_bits(base: &Sample) -> [i32; 13] {
    if let Placement::Exact(bits) = &base.placement { **bits } else { [0; 13] }
}

impl Context {
    #[inline]
    fn introduce(&mut self, out: &mut Writer, key: Key, age: u64, parts: u8) {
        let (kind, id) = match key {
            Key::Match => (0, 0),
            Key::Player(id) => (1, id.0),
            Key::Entity(id) => (2, id.0),
        };
        if out.bit(
            (kind, id, age, parts) != (self.kind, self.id.wrapping_add(1), self.age, self.parts),
        ) {
            out.bit(false);
            if out.bit(kind != self.kind) {
                out.bits(kind, 2);
            }
            out.signed(i64::from(id) - i64::from(self.id), 1);
            if out.bit(age != self.age) {
                out.number(age, 2);
            }
            if out.bit(parts != self.parts) {
                out.bits(parts.into(), 6);
            }
        }
        (self.kind, self.id, self.age, self.parts) = (kind, id, age, parts);
    }

    #[inline]
    fn write(&mut self, out: &mut Writer, key: Key, sample: &Sample, base: &Sample, elapsed: u64) {
        let part = |part: u8, changed: bool| if changed { part } else { 0 };
        let (near, turned) = guess(base, elapsed);
        let mut parts = part(FLAGS, sample.flags != base.flags);
        if !Rc::ptr_eq(&sample.cold, &base.cold) {
            parts |= part(BLOB, sample.cold.blob != base.cold.blob)
                | part(DATA, sample.cold.data != base.cold.data);
        }
        parts |= match &sample.placement {
            Placement::Exact(bits) => part(LEVEL, **bits != exact_bits(base)),
            Placement::Coarse { position, rotation } => {
                // A guess that is right by chance still counts, so that moving objects look alike.
                let moving = |at: usize| position[at] != near[at] || base.drift[at] != 0;
                part(LEVEL, moving(0) || moving(2))
                    | part(HEIGHT, moving(1))
                    | part(ROTATION, *rotation != turned)
            }
        };
        self.introduce(out, key, elapsed + 1, parts);

        if parts & FLAGS != 0 {
            out.bits(sample.flags.0.into(), 8);
        }
        if parts & BLOB != 0 {
            write_blob(out, &sample.cold.blob, &base.cold.blob);
        }
        if parts & DATA != 0 {
            write_value(out, &sample.cold.data, &base.cold.data);
        }
        match &sample.placement {
            Placement::Exact(bits) if parts & LEVEL != 0 => {
                for (&is, was) in bits.iter().zip(exact_bits(base)) {
                    if out.bit(is != was) {
                        self.exact.write(out, is, was);
                    }
                }
            }
            Placement::Exact(_) => {}
            Placement::Coarse { position, rotation } => {
                for (at, part) in AXES.into_iter().enumerate().filter(|(_, part)| parts & part != 0)
                {
                    self.position[usize::from(part == HEIGHT)].write(out, position[at], near[at]);
                }
                if parts & ROTATION != 0 {
                    if out.bit(rotation[0] != turned[0]) {
                        out.bits(rotation[0] as u64, 2);
                    }
                    (1..4).for_each(|at| {
                        self.rotation.write(out, rotation[at].into(), turned[at].into())
                    });
                }
            }
        }
    }

    fn read(
        &mut self,
        input: &mut Reader,
        base: &Sample,
        elapsed: u64,
    ) -> Result<Sample, Malformed> {
        let has = |part: u8| self.parts & part != 0;
        let flags = if has(FLAGS) { Flags(input.bits(8)? as u8) } else { base.flags };
        let mut cold = base.cold.clone();
        if has(BLOB | DATA) {
            let blob = if has(BLOB) { read_blob(input, &cold.blob)? } else { cold.blob.clone() };
            let data = if has(DATA) { read_value(input, &cold.data)? } else { cold.data.clone() };
            cold = Rc::new(Cold { blob, data });
        }
        let placement = if flags.has(Flags::EXACT) {
            let mut bits = exact_bits(base);
            for part in bits.iter_mut().filter(|_| self.parts & LEVEL != 0) {
                if input.bit()? {
                    *part = self.exact.read(input, *part)?;
                }
            }
            Placement::Exact(Rc::new(bits))
        } else {
            let (mut position, mut rotation) = guess(base, elapsed);
            for (at, part) in
                AXES.into_iter().enumerate().filter(|(_, part)| self.parts & part != 0)
            {
                position[at] =
                    self.position[usize::from(part == HEIGHT)].read(input, position[at])?;
            }
            if self.parts & ROTATION != 0 {
                rotation[0] = if input.bit()? { input.bits(2)? as i16 } else { rotation[0] };
                for part in &mut rotation[1..] {
                    *part = self.rotation.read(input, (*part).into())? as i16;
                }
            }
            Placement::Coarse { position, rotation }
        };
        Ok(Sample { cold, placement, flags, drift: [0; 3] })
    }
}

const AXES: [u8; 3] = [LEVEL, HEIGHT, LEVEL];

/// Only what lies between the start and the end that the two have in common.
fn write_blob(out: &mut Writer, blob: &[u8], base: &[u8]) {
    let start = blob.iter().zip(base).take_while(|(a, b)| a == b).count();
    let end = blob[start..]
        .iter()
        .rev()
        .zip(base[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    out.count(start);
    out.count(end);
    out.bytes(&blob[start..blob.len() - end]);
}

fn read_blob(input: &mut Reader, base: &[u8]) -> Result<Rc<[u8]>, Malformed> {
    let start = input.count(base.len())?;
    let end = input.count(base.len() - start)?;
    let blob = [&base[..start], &input.bytes()?, &base[base.len() - end..]].concat();
    if blob.len() <= MAX_BLOB { Ok(blob.into()) } else { Err(Malformed) }
}
