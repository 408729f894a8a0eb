//! The objects in a snapshot's datagram. Each is coded against the last samples of it that the
//! guest acknowledged, so a datagram is of use whatever became of the others.

use std::rc::Rc;

use kumpu_sim::{EntityId, PlayerId, Tick};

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

/// What comes before an object. It is one bit when it is as the last one, but for the next id.
#[derive(Clone, Copy, Default, PartialEq)]
struct Label {
    kind: u8,
    parts: u8,
    id: u32,
    /// 0 for gone, 1 for no baseline, or else one more than the baseline's age.
    age: u64,
    gap: u64,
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
        let is_kept = memo.tick == self.tick && memo.ages.map(u64::from) == [ages.age, ages.gap];
        if is_kept {
            let label = Label::new(key, ages, memo.parts);
            label.write(out, &self.last);
            out.repeat(memo.bits, memo.count.into());
            self.last = label;
        }
        is_kept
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

impl Label {
    #[inline(always)]
    fn new(key: Key, Ages { age, gap }: Ages, parts: u8) -> Self {
        let (kind, id) = match key {
            Key::Match => (0, 0),
            Key::Player(id) => (1, id.0),
            Key::Entity(id) => (2, id.0),
        };
        Self { kind, parts, id, age: age + 1, gap }
    }

    #[inline(always)]
    fn write(self, out: &mut Writer, last: &Self) {
        if out.bit(self != Self { id: last.id.wrapping_add(1), ..*last }) {
            self.write_changes(out, last);
        }
    }

    #[inline(never)]
    fn write_changes(self, out: &mut Writer, last: &Self) {
        out.bit(false);
        out.signed(i64::from(self.id) - i64::from(last.id) - 1, 0);
        if out.bit((self.kind, self.age, self.gap) != (last.kind, last.age, last.gap)) {
            out.bits(self.kind.into(), 2);
            out.number(self.age, 3);
            out.number(self.gap, 2);
        }
        if out.bit(self.parts != last.parts) {
            out.bits(self.parts.into(), 6);
        }
    }

    /// Becomes the next label, unless the run has ended.
    fn read(&mut self, input: &mut Reader) -> Result<bool, Malformed> {
        self.id = self.id.wrapping_add(1);
        if !input.bit()? {
            return Ok(true);
        }
        if input.bit()? {
            return Ok(false);
        }
        self.id = self.id.wrapping_add(input.signed(0)? as u32);
        if input.bit()? {
            (self.kind, self.age, self.gap) =
                (input.bits(2)? as u8, input.number(3)?, input.id(2)?.into());
        }
        if input.bit()? {
            self.parts = input.bits(6)? as u8;
        }
        Ok(true)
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
