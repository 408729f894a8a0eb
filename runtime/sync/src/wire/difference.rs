//! How one sample differs from its baseline: all of an object that follows its label.

use std::rc::Rc;

use super::lease::Account;
use super::motion::Course;
use super::{Ages, Cold, Delta, Flags, Malformed, Reader, Sample, Writer, read_value, write_value};

/// Bytes in a blob. The longest traits are under 2 KiB.
const MAX_BLOB: usize = 4_096;

// Which parts of a sample follow, besides those of its placement.
const FLAGS: u8 = 8;
const BLOB: u8 = 16;
const DATA: u8 = 32;

pub struct Difference<'a> {
    pub parts: u8,
    sample: &'a Sample,
    base: &'a Sample,
    course: Course<'a>,
}

impl<'a> Difference<'a> {
    /// `model` stands in for a baseline that there is not.
    #[inline(always)]
    pub fn new(delta: &Delta<'a>, model: &'a Sample, Ages { age, gap }: Ages, fall: u32) -> Self {
        let (sample, base) = (delta.sample, delta.base.unwrap_or(model));
        let course = Course::new(base, delta.prior.filter(|_| gap > 0), age, gap, fall);
        let part = |part: u8, changed: bool| if changed { part } else { 0 };
        let mut parts = course.parts(&sample.placement) | part(FLAGS, sample.flags != base.flags);
        if !Rc::ptr_eq(&sample.cold, &base.cold) {
            parts |= part(BLOB, sample.cold.blob != base.cold.blob)
                | part(DATA, sample.cold.data != base.cold.data);
        }
        Self { parts, sample, base, course }
    }

    #[inline(always)]
    pub fn write(&self, out: &mut Writer) {
        let Self { parts, sample, base, .. } = *self;
        if parts & FLAGS != 0 && out.bit(sample.flags.0 != base.flags.0 ^ Flags::RESTING) {
            out.bits(sample.flags.0.into(), 8);
        }
        if parts & BLOB != 0 {
            write_blob(out, &sample.cold.blob, &base.cold.blob);
        }
        if parts & DATA != 0 {
            write_value(out, &sample.cold.data, &base.cold.data);
        }
        self.course.write(out, parts, &sample.placement);
    }
}

#[inline]
pub fn read_difference(
    input: &mut Reader,
    parts: u8,
    base: &Sample,
    course: &Course,
    account: &mut Option<Account>,
) -> Result<Sample, Malformed> {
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
        let lease = Some(account.get_or_insert_default().lease(weight)?);
        cold = Rc::new(Cold { blob, data, lease });
    }
    Ok(Sample { cold, placement: course.read(input, parts, flags)?, flags })
}

/// A difference that is coded already. Guests with the same baselines need the very same bits. Above
/// those are its parts, and then one more than their count.
#[derive(Clone, Copy, PartialEq)]
pub struct Memo(u128);

impl Memo {
    pub const UNMADE: Self = Self(0);
    const TOO_LONG: Self = Self(1);
    /// With the longest label.
    pub const MOST_BYTES: usize = 40;

    /// For a `delta` that has a baseline. `scratch` is left empty.
    #[inline(always)]
    pub fn new(delta: &Delta, ages: Ages, fall: u32, scratch: &mut Writer) -> Self {
        let difference = Difference::new(delta, delta.sample, ages, fall);
        difference.write(scratch);
        scratch.take_short().map_or(Self::TOO_LONG, |(bits, count)| {
            Self(bits | u128::from(difference.parts) << 112 | u128::from(count + 1) << 120)
        })
    }

    /// Its parts, its bits and their count.
    #[inline(always)]
    pub(super) fn open(self) -> Option<(u8, u128, u32)> {
        let count = ((self.0 >> 120) as u32).checked_sub(1)?;
        Some(((self.0 >> 112) as u8, self.0 & ((1 << 112) - 1), count))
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
