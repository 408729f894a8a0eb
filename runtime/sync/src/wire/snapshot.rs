//! The objects in a snapshot's datagram. Each is coded against the last samples of it that the
//! guest acknowledged, so a datagram is of use whatever became of the others.

use kumpu_sim::{EntityId, PlayerId, Tick};

use super::difference::{Difference, read_difference};
use super::label::Label;
use super::lease::Account;
use super::motion::Course;
use super::{Key, Malformed, Memo, Reader, Sample, Writer};

/// A sample that is more ticks than this before the baseline is not used.
const MAX_GAP: u64 = 32;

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

    /// Writes objects of one age just as they were coded for another guest, and counts them. It
    /// stops at the first that was not, or once `out` has `limit` bytes.
    #[inline(always)]
    pub fn repeat(
        &mut self,
        out: &mut Writer,
        limit: usize,
        ages: Ages,
        objects: impl Iterator<Item = (Key, Memo)>,
    ) -> usize {
        // As locals, these stay in registers.
        let (mut writer, mut last, mut done) = (std::mem::take(out), self.last, 0);
        for (key, memo) in objects {
            let Some((parts, bits, count)) = memo.open().filter(|_| writer.size() < limit) else {
                break;
            };
            let label = Label::new(key, ages, parts);
            label.write(&mut writer, &last);
            writer.short(bits, count);
            (last, done) = (label, done + 1);
        }
        (*out, self.last) = (writer, last);
        done
    }

    /// Writes an object, unless that takes `out` past `limit` bytes. One with no `delta` is gone.
    pub fn write(
        &mut self,
        out: &mut Writer,
        limit: usize,
        (key, ages): (Key, Ages),
        delta: Option<Delta>,
    ) -> bool {
        let mark = out.mark();
        let difference = delta.as_ref().map(|it| Difference::new(it, &self.model, ages, self.fall));
        let label = match &difference {
            Some(difference) => Label::new(key, ages, difference.parts),
            None => Label { age: 0, gap: 0, ..Label::new(key, ages, 0) },
        };
        label.write(out, &self.last);
        difference.iter().for_each(|difference| difference.write(out));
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

    /// For a run that has no limit.
    pub fn add(&mut self, out: &mut Writer, key: Key, ages: Ages, delta: Option<Delta>) {
        self.write(out, usize::MAX, (key, ages), delta);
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

        let (course, account) = (Course::new(base, prior, age, gap, self.fall), &mut self.account);
        let sample = read_difference(input, parts, base, &course, account)?;
        let needs = (age > 0).then(|| ago(age + gap));
        if age == 0 {
            self.model = sample.clone();
        }
        Ok(Some(Update { key, needs, sample: Some(sample) }))
    }
}
