//! The objects in a snapshot's datagram. Each is coded against the last samples of it that the
//! guest acknowledged, so a datagram is of use whatever became of the others.

use std::rc::Rc;

use kumpu_sim::{EntityId, PlayerId, Tick};

use super::label::Label;
use super::lease::Account;
use super::motion::Course;
use super::{Cold, Flags, Key, Malformed, Reader, Sample, Writer, read_value, write_value};

/// Bytes in a blob. The longest traits are under 2 KiB.
const MAX_BLOB: usize = 4_096;
/// A sample that is more ticks than this before the baseline is not used.
const MAX_GAP: u64 = 32;

// Which parts of a sample follow, besides those of its placement.
const FLAGS: u8 = 8;
const BLOB: u8 = 16;
const DATA: u8 = 32;

/// How many ticks old an object's baseline is, and how much older the sample before that is. 0 is
/// none.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Ages {
    pub age: u64,
    pub gap: u64,
}

impl Ages {
    /// For samples from these ticks.
    #[inline]
    pub fn of(tick: Tick, base: Option<Tick>, prior: Option<Tick>) -> Self {
        let gap = base.zip(prior).map_or(0, |(base, prior)| base.0 - prior.0);
        Self {
            age: base.map_or(0, |base| tick.0 - base.0),
            gap: if gap <= MAX_GAP { gap } else { 0 },
        }
    }
}

/// An object to write, with the samples that its [`Ages`] name.
pub struct Delta<'a> {
    pub sample: &'a Sample,
    pub base: Option<&'a Sample>,
    pub prior: Option<&'a Sample>,
}

/// An object as it was last coded. Guests with the same round trip need the very same bits.
#[derive(Clone, Copy, Default)]
pub struct Memo {
    bits: [u64; 2],
    tick: Tick,
    ages: [u8; 2],
    count: u8,
    parts: u8,
}

impl Memo {
    /// With the longest label.
    pub const MOST_BYTES: usize = 32;

    #[inline(always)]
    fn holds(&self, tick: Tick, Ages { age, gap }: Ages) -> bool {
        self.tick == tick && self.ages.map(u64::from) == [age, gap]
    }
}

pub struct Update {
    pub key: Key,
    /// The oldest sample that it was coded against.
    pub needs: Option<Tick>,
    /// Nothing for an object that is gone.
    pub sample: Option<Sample>,
}

/// Codes a run of objects.
pub struct Objects {
    tick: Tick,
    fall: u32,
    last: Label,
    /// The last object that had no baseline, which stands in as the baseline of the next.
    model: Sample,
    /// What the fields that it reads count against, if not against this run alone.
    pub account: Option<Account>,
}

thread_local! {
    /// Making a sample allocates, and every datagram starts from this one.
    static NOTHING: Sample = Sample::default();
}

impl Objects {
    pub fn new(tick: Tick, fall: u32) -> Self {
        Self {
            tick,
            fall,
            last: Label::default(),
            model: NOTHING.with(Sample::clone),
            account: None,
        }
    }

    /// Writes an object just as it was coded for another guest, if it was. That takes at most
    /// [`Memo::MOST_BYTES`].
    #[inline(always)]
    pub fn repeat(&mut self, out: &mut Writer, key: Key, ages: Ages, memo: &Memo) -> bool {
        let is_kept = memo.holds(self.tick, ages);
        if is_kept {
            let label = Label::new(key, ages, memo.parts);
            label.write(out, &self.last);
            out.repeat(memo.bits, memo.count.into());
            self.last = label;
        }
        is_kept
    }

    /// The same for entities of one age, while `out` is under `limit` bytes. It counts them.
    #[inline(always)]
    pub fn repeat_all<'a>(
        &mut self,
        out: &mut Writer,
        limit: usize,
        ages: Ages,
        entities: impl Iterator<Item = (EntityId, &'a Memo)>,
    ) -> usize {
        let (mut last, mut count) = (self.last, 0);
        for (id, memo) in entities {
            if out.size() >= limit || !memo.holds(self.tick, ages) {
                break;
            }
            let label = Label::new(Key::Entity(id), ages, memo.parts);
            let is_next = count > 0 && label.id == last.id + 1 && label.parts == last.parts;
            if is_next && memo.count < 32 {
                out.bits(memo.bits[0] << 1, u32::from(memo.count) + 1);
            } else {
                label.write(out, &last);
                out.repeat(memo.bits, memo.count.into());
            }
            (last, count) = (label, count + 1);
        }
        self.last = last;
        count
    }

    /// Writes an object, unless that takes `out` past `limit` bytes. One with no `delta` is gone.
    /// A `memo` is only for an object whose `delta` is the same for every guest with these `ages`.
    pub fn write(
        &mut self,
        out: &mut Writer,
        limit: usize,
        (key, ages): (Key, Ages),
        memo: Option<&mut Memo>,
        delta: Option<Delta>,
    ) -> bool {
        let (mark, mut label) = (out.mark(), Label::new(key, ages, 0));
        if let Some(delta) = &delta {
            let written;
            (label.parts, written) = self.write_anew(out, label, delta);
            if let Some((memo, (bits, count))) = memo.zip(written)
                && let Ok(age @ 1..) = ages.age.try_into()
            {
                let (ages, count) = ([age, ages.gap as u8], count as u8);
                *memo = Memo { bits, tick: self.tick, ages, count, parts: label.parts };
            }
        } else {
            (label.age, label.gap) = (0, 0);
            label.write(out, &self.last);
        }
        // One more byte holds the mark that ends the run.
        if out.size() >= limit {
            out.back_to(mark);
            return false;
        }
        self.last = label;
        if let Some(delta) = delta.filter(|_| ages.age == 0) {
            self.model = delta.sample.clone();
        }
        true
    }

    /// For a run that has no limit and no twin.
    pub fn add(&mut self, out: &mut Writer, key: Key, ages: Ages, delta: Option<Delta>) {
        self.write(out, usize::MAX, (key, ages), None, delta);
    }

    /// Gives the parts that it wrote, and the bits after the label if they are few.
    fn write_anew(
        &self,
        out: &mut Writer,
        label: Label,
        delta: &Delta,
    ) -> (u8, Option<([u64; 2], u32)>) {
        let (sample, base) = (delta.sample, delta.base.unwrap_or(&self.model));
        let prior = delta.prior.filter(|_| label.gap > 0);
        let course = Course::new(base, prior, label.age - 1, label.gap, self.fall);
        let part = |part: u8, changed: bool| if changed { part } else { 0 };
        let mut parts = course.parts(&sample.placement) | part(FLAGS, sample.flags != base.flags);
        if !Rc::ptr_eq(&sample.cold, &base.cold) {
            parts |= part(BLOB, sample.cold.blob != base.cold.blob)
                | part(DATA, sample.cold.data != base.cold.data);
        }
        Label { parts, ..label }.write(out, &self.last);

        let start = out.mark();
        if parts & FLAGS != 0 && out.bit(sample.flags.0 != base.flags.0 ^ Flags::RESTING) {
            out.bits(sample.flags.0.into(), 8);
        }
        if parts & BLOB != 0 {
            write_blob(out, &sample.cold.blob, &base.cold.blob);
        }
        if parts & DATA != 0 {
            write_value(out, &sample.cold.data, &base.cold.data);
        }
        course.write(out, parts, &sample.placement);
        (parts, out.since(start))
    }

    pub fn end(out: &mut Writer) {
        out.bits(0b11, 2);
    }

    /// The next object, or nothing at the end. `samples` gives what the guest had of an object.
    pub fn read<'a, F: Fn(Tick) -> Option<&'a Sample>>(
        &mut self,
        input: &mut Reader,
        samples: impl FnOnce(Key) -> F,
    ) -> Result<Option<Update>, Malformed> {
        if !self.last.read(input)? {
            return Ok(None);
        }
        let Label { kind, parts, id, age, gap } = self.last;
        let key = [Key::Match, Key::Player(PlayerId(id)), Key::Entity(EntityId(id))]
            [usize::from(kind.min(2))];
        let Some(age) = age.checked_sub(1) else {
            return Ok(Some(Update { key, needs: None, sample: None }));
        };
        let (at, ago) = (samples(key), |ticks: u64| Tick(self.tick.0.wrapping_sub(ticks)));
        let base = if age > 0 { at(ago(age)).ok_or(Malformed)? } else { &self.model };
        let prior =
            if age > 0 && gap > 0 { Some(at(ago(age + gap)).ok_or(Malformed)?) } else { None };

        let mut flags = base.flags;
        if parts & FLAGS != 0 {
            flags.0 = if input.bit()? { input.bits(8)? as u8 } else { flags.0 ^ Flags::RESTING };
        }
        let mut cold = base.cold.clone();
        if parts & (BLOB | DATA) != 0 {
            let blob =
                if parts & BLOB != 0 { read_blob(input, &cold.blob)? } else { cold.blob.clone() };
            let data =
                if parts & DATA != 0 { read_value(input, &cold.data)? } else { cold.data.clone() };
            let weight = blob.len() + data.weight();
            input.spend(weight)?;
            let lease = Some(self.account.get_or_insert_default().lease(weight)?);
            cold = Rc::new(Cold { blob, data, lease });
        }
        let placement = Course::new(base, prior, age, gap, self.fall).read(input, parts, flags)?;
        let (sample, needs) =
            (Sample { cold, placement, flags }, (age > 0).then(|| ago(age + gap)));
        if age == 0 {
            self.model = sample.clone();
        }
        Ok(Some(Update { key, needs, sample: Some(sample) }))
    }
}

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
