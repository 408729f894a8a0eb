//! What says which object of a snapshot comes next, and what it is coded against.

use super::{Ages, Key, Malformed, Reader, Writer};

/// What comes before an object. It is one bit when it is as the last one, but for the next id.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Label {
    pub kind: u8,
    pub parts: u8,
    pub id: u32,
    /// 0 for gone, 1 for no baseline, or else one more than the baseline's age.
    pub age: u64,
    pub gap: u64,
}

impl Label {
    #[inline(always)]
    pub fn new(key: Key, Ages { age, gap }: Ages, parts: u8) -> Self {
        let (kind, id) = key.numbers();
        Self { kind, parts, id, age: age + 1, gap }
    }

    #[inline(always)]
    pub fn write(self, out: &mut Writer, last: &Self) {
        let is_alike = (self.kind, self.age, self.gap) == (last.kind, last.age, last.gap);
        let has_other_parts = self.parts != last.parts;
        if is_alike && !has_other_parts && self.id == last.id.wrapping_add(1) {
            return out.bits(0, 1);
        }
        out.bits(0b01, 2);
        out.signed(i64::from(self.id) - i64::from(last.id) - 1, 0);
        if out.bit(!is_alike) {
            out.bits(self.kind.into(), 2);
            out.number(self.age, 3);
            out.number(self.gap, 2);
        }
        let (flag, parts) = (u32::from(has_other_parts), u32::from(self.parts));
        out.bits((flag * (parts << 1 | 1)).into(), 1 + 6 * flag);
    }

    /// Becomes the next label, unless the run has ended.
    pub fn read(&mut self, input: &mut Reader) -> Result<bool, Malformed> {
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
