//! Bits in and out, lowest first, and whole numbers in as few as suit their size.

/// What one message may come to, in the measure of `Value::weight`. An object's fields count twice.
const MAX_WEIGHT: usize = 72 << 20;

/// A message that no Kumpu would send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

#[derive(Default)]
pub struct Writer {
    /// The whole bytes, and then [`SLACK`] or more to write into.
    bytes: Vec<u8>,
    length: usize,
    spare: u64,
    spare_bits: u32,
}

const SLACK: usize = 24;

/// A place that a [`Writer`] can go back to.
#[derive(Clone, Copy)]
pub struct Mark(usize, u64, u32);

impl Writer {
    pub fn with_room(bytes: usize) -> Self {
        Self { bytes: vec![0; bytes + SLACK], ..Self::default() }
    }

    /// `value` has no bit above `count`, which is at most 56. A whole word is stored each time,
    /// since no processor could guess when one had filled up.
    #[inline(always)]
    pub fn bits(&mut self, value: u64, count: u32) {
        if self.bytes.len() < self.length + SLACK {
            self.bytes = grown(std::mem::take(&mut self.bytes));
        }
        let (word, count) = (self.spare | value << self.spare_bits, self.spare_bits + count);
        self.bytes[self.length..][..8].copy_from_slice(&word.to_le_bytes());
        self.length += count as usize / 8;
        (self.spare, self.spare_bits) = (word >> (count & !7), count % 8);
    }

    #[inline(always)]
    pub fn bit(&mut self, flag: bool) -> bool {
        self.bits(flag.into(), 1);
        flag
    }

    #[inline(always)]
    pub fn wide(&mut self, value: u64, count: u32) {
        self.bits(value & u64::from(u32::MAX), count.min(32));
        self.bits(value >> 32, count.saturating_sub(32));
    }

    /// An exponential Golomb code of this `order`. `value` is below 2^62.
    #[inline(always)]
    pub fn number(&mut self, value: u64, order: u32) {
        let shifted = value + (1 << order);
        let top = shifted.ilog2();
        let (zeros, rest) = (top - order, shifted ^ 1 << top);
        if zeros + 1 + top <= 56 {
            return self.bits((rest << 1 | 1) << zeros, zeros + 1 + top);
        }
        self.wide(1 << zeros, zeros + 1);
        self.wide(rest, top);
    }

    #[inline(always)]
    pub fn signed(&mut self, value: i64, order: u32) {
        self.number(zigzag(value), order);
    }

    pub fn count(&mut self, count: usize) {
        self.number(count as u64, 0);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64, 2);
        bytes.iter().for_each(|&byte| self.bits(byte.into(), 8));
    }

    /// Empties it, and gives what it held and how many bits that is, if at most 112.
    #[inline]
    pub fn take_short(&mut self) -> Option<(u128, u32)> {
        let (length, spare, count) = (self.length, self.spare, self.spare_bits);
        self.back_to(Mark(0, 0, 0));
        let count = u32::try_from(8 * length + count as usize).ok().filter(|&it| it <= 112)?;
        let word = if length == 0 {
            spare.into()
        } else {
            u128::from_le_bytes(*self.bytes.first_chunk()?)
        };
        Some((word & ((1 << count) - 1), count))
    }

    /// Writes what [`Writer::take_short`] gave.
    #[inline(always)]
    pub fn short(&mut self, bits: u128, count: u32) {
        self.bits(bits as u64 & ((1 << 56) - 1), count.min(56));
        if count > 56 {
            self.bits((bits >> 56) as u64, count - 56);
        }
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.length + self.spare_bits.div_ceil(8) as usize
    }

    pub fn mark(&self) -> Mark {
        Mark(self.length, self.spare, self.spare_bits)
    }

    pub fn back_to(&mut self, Mark(length, spare, spare_bits): Mark) {
        (self.length, self.spare, self.spare_bits) = (length, spare, spare_bits);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.truncate(self.length);
        self.bytes.extend((self.spare_bits > 0).then_some(self.spare as u8));
        self.bytes
    }
}

/// It takes no reference, so that a writer can stay in registers.
#[cold]
fn grown(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.resize(2 * bytes.len() + 2 * SLACK, 0);
    bytes
}

pub struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    allowance: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, allowance: MAX_WEIGHT }
    }

    /// Counts the weight of values that are made or looked through, which bounds a message's cost.
    pub fn spend(&mut self, weight: usize) -> Result<(), Malformed> {
        self.allowance = self.allowance.checked_sub(weight).ok_or(Malformed)?;
        Ok(())
    }

    /// The next 56 bits or more, with zeros past the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.at / 8..];
        let word = rest
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
        u64::from_le_bytes(word) >> (self.at % 8)
    }

    fn left(&self) -> usize {
        self.bytes.len() * 8 - self.at
    }

    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<u64, Malformed> {
        if count as usize > self.left() {
            return Err(Malformed);
        }
        let value = self.peek() & ((1 << count) - 1);
        self.at += count as usize;
        Ok(value)
    }

    #[inline]
    pub fn bit(&mut self) -> Result<bool, Malformed> {
        Ok(self.bits(1)? == 1)
    }

    pub fn wide(&mut self, count: u32) -> Result<u64, Malformed> {
        Ok(self.bits(count.min(32))? | self.bits(count.saturating_sub(32))? << 32)
    }

    #[inline]
    pub fn number(&mut self, order: u32) -> Result<u64, Malformed> {
        let mut top = order;
        loop {
            let zeros = self.peek().trailing_zeros().min(31);
            top += zeros;
            if top > 62 {
                return Err(Malformed);
            }
            if self.bits(zeros + 1)? != 0 {
                return Ok((self.wide(top)? | 1 << top) - (1 << order));
            }
            top += 1;
        }
    }

    pub fn signed(&mut self, order: u32) -> Result<i64, Malformed> {
        self.number(order).map(unzigzag)
    }

    /// A count that is at most `most`.
    pub fn count(&mut self, most: usize) -> Result<usize, Malformed> {
        usize::try_from(self.number(0)?).ok().filter(|&count| count <= most).ok_or(Malformed)
    }

    pub fn id(&mut self, order: u32) -> Result<u32, Malformed> {
        self.number(order)?.try_into().map_err(|_| Malformed)
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>, Malformed> {
        let length = self.number(2)?;
        if length > self.left() as u64 / 8 {
            return Err(Malformed);
        }
        (0..length).map(|_| Ok(self.bits(8)? as u8)).collect()
    }
}

pub fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

pub fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}
