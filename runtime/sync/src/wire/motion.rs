//! A placement, coded against where the guest's last two samples say that it should be.
//!
//! Both sides must make the very same guess on any processor, so it is all in whole numbers.

use std::rc::Rc;

use super::bits::{unzigzag, zigzag};
use super::sample::{PER_METRE, PER_UNIT};
use super::{Flags, Malformed, Placement, Reader, Sample, Writer};

// Which parts of a coarse placement follow. An exact one has only the first.
pub const LEVEL: u8 = 1;
pub const HEIGHT: u8 = 2;
pub const ROTATION: u8 = 4;

/// A quaternion's 1 while it is multiplied.
const ONE: i64 = 1 << 16;
const UNIT: i64 = PER_UNIT as i64;
/// Ticks past which the last speed says nothing.
const MAX_AGE: u64 = 64;

/// How much faster a falling body is each tick, in 32nds of a step.
pub fn fall(tick_rate: u32) -> u32 {
    (9.81 * PER_METRE * 32.0) as u32 / tick_rate.pow(2)
}

/// How many quarters of its last speed a body has kept, in each part.
struct Guess {
    level: i64,
    height: i64,
    turn: i64,
    falls: bool,
}

/// For a body whose height does not change.
const STRAIGHT_ON: Guess = Guess { level: 4, height: 0, turn: 4, falls: false };
/// For any other, the host names the best of these: it flies, coasts, tumbles or has landed.
const GUESSES: [Guess; 4] = [
    Guess { level: 4, height: 4, turn: 4, falls: true },
    Guess { level: 4, height: 4, turn: 3, falls: false },
    Guess { level: 3, height: 2, turn: 1, falls: false },
    Guess { level: 1, height: 0, turn: 0, falls: false },
];

type Coarse<'a> = (&'a [i32; 3], &'a [i16; 4]);

/// What the guest knows of an object's motion.
pub struct Course<'a> {
    base: &'a Sample,
    at: Coarse<'a>,
    /// Where it was `gap` ticks before that, which was `age` ticks ago.
    before: Coarse<'a>,
    age: i64,
    gap: i64,
    fall: i64,
}

fn coarse(sample: &Sample) -> Option<Coarse<'_>> {
    if let Placement::Coarse { position, rotation } = &sample.placement {
        Some((position, rotation))
    } else {
        None
    }
}

impl<'a> Course<'a> {
    #[inline(always)]
    pub fn new(base: &'a Sample, prior: Option<&'a Sample>, age: u64, gap: u64, fall: u32) -> Self {
        let at = coarse(base).unwrap_or((&[0; 3], &[3, 0, 0, 0]));
        let counts =
            |prior: &&Sample| prior.flags.jumps() == base.flags.jumps() && age.max(gap) <= MAX_AGE;
        let moves = !base.flags.has(Flags::RESTING | Flags::EXACT);
        let before = prior.filter(|_| moves).filter(counts).and_then(coarse);
        let (age, gap) = (age.min(MAX_AGE) as i64, gap.clamp(1, MAX_AGE) as i64);
        Self { base, at, before: before.unwrap_or(at), age, gap, fall: fall.into() }
    }

    #[inline(always)]
    fn position(&self, guess: &Guess) -> [i32; 3] {
        let drop = if guess.falls { self.fall * self.age * (self.age + self.gap) / 64 } else { 0 };
        let ahead = |axis: usize, quarters: i64| {
            let moved = i64::from(self.at.0[axis].wrapping_sub(self.before.0[axis]));
            if moved == 0 {
                return self.at.0[axis];
            }
            let (way, per) = (moved * self.age * quarters + 2 * self.gap, 4 * self.gap);
            // The gap is nearly always two ticks, and a shift is far quicker than a division.
            let can_shift = per & (per - 1) == 0;
            let steps = if can_shift { way >> per.trailing_zeros() } else { way.div_euclid(per) };
            self.at.0[axis].wrapping_add(steps as i32)
        };
        [
            ahead(0, guess.level),
            ahead(1, guess.height).wrapping_sub(drop as i32),
            ahead(2, guess.level),
        ]
    }

    fn rotation(&self, guess: &Guess) -> [i64; 4] {
        let now = quaternion(*self.at.1);
        if self.at.1 == self.before.1 {
            return now;
        }
        let [x, y, z, w] = quaternion(*self.before.1);
        let (turn, turns) = (
            product(now, [-x, -y, -z, w]),
            (self.age * guess.turn + 2 * self.gap) / (4 * self.gap),
        );
        (0..turns.min(16)).fold(now, |rotation, _| product(turn, rotation))
    }

    fn exact(&self) -> [i32; 13] {
        if let Placement::Exact(bits) = &self.base.placement { **bits } else { [0; 13] }
    }

    /// The parts that are in motion. One that is guessed right still counts, so that moving
    /// objects look alike.
    #[inline(always)]
    pub fn parts(&self, placement: &Placement) -> u8 {
        let part = |part: u8, moves: bool| if moves { part } else { 0 };
        match placement {
            Placement::Exact(bits) => part(LEVEL, **bits != self.exact()),
            Placement::Coarse { position, rotation } => {
                let moves = |axis: usize| {
                    position[axis] != self.at.0[axis] || self.before.0[axis] != self.at.0[axis]
                };
                let turns = rotation != self.at.1 || self.before.1 != self.at.1;
                part(LEVEL, moves(0) || moves(2)) | part(HEIGHT, moves(1)) | part(ROTATION, turns)
            }
        }
    }

    #[inline]
    pub fn write(&self, out: &mut Writer, parts: u8, placement: &Placement) {
        let (position, rotation) = match placement {
            Placement::Coarse { position, rotation } => (position, rotation),
            Placement::Exact(bits) => {
                for (is, was) in bits.iter().zip(self.exact()).filter(|_| parts & LEVEL != 0) {
                    if out.bit(*is != was) {
                        out.signed(is.wrapping_sub(was).into(), 17);
                    }
                }
                return;
            }
        };
        let ([x, y, z], [largest, rest @ ..]) = (*position, rotation.map(i32::from));
        let attempt = |guess: &Guess| {
            let [near_x, near_y, near_z] = self.position(guess);
            let turned = (parts & ROTATION != 0).then(|| self.rotation(guess));
            let turn = turned.map(|turned| {
                (largest_part(turned), errors(rest, other_parts(turned, largest as usize)))
            });
            (errors([x, z], [near_x, near_z]), errors([y], [near_y]), turn)
        };
        let (level, height, turn) = if parts & HEIGHT == 0 {
            attempt(&STRAIGHT_ON)
        } else {
            let attempts = GUESSES.each_ref().map(attempt);
            let bits = |&at: &usize| {
                let (level, height, turn) = &attempts[at];
                2 * width(level) + width(height) + 3 * turn.map_or(0, |(_, turn)| width(&turn))
            };
            let best = (0..GUESSES.len()).min_by_key(bits).unwrap_or(0);
            out.bits(best as u64, 2);
            attempts[best]
        };
        if parts & LEVEL != 0 {
            write_errors(out, level);
        }
        if parts & HEIGHT != 0 {
            write_errors(out, height);
        }
        if let Some((guessed_largest, turn)) = turn {
            if out.bit(largest as usize != guessed_largest) {
                out.bits(largest as u64, 2);
            }
            write_errors(out, turn);
        }
    }

    pub fn read(
        &self,
        input: &mut Reader,
        parts: u8,
        flags: Flags,
    ) -> Result<Placement, Malformed> {
        if flags.has(Flags::EXACT) {
            let mut bits = self.exact();
            for part in bits.iter_mut().filter(|_| parts & LEVEL != 0) {
                if input.bit()? {
                    *part = part.wrapping_add(input.signed(17)? as i32);
                }
            }
            return Ok(Placement::Exact(Rc::new(bits)));
        }
        let ([mut x, mut y, mut z], mut rotation) = (*self.at.0, *self.at.1);
        let guess =
            if parts & HEIGHT == 0 { &STRAIGHT_ON } else { &GUESSES[input.bits(2)? as usize] };
        let [near_x, near_y, near_z] = self.position(guess);
        if parts & LEVEL != 0 {
            [x, z] = read_errors(input, [near_x, near_z])?;
        }
        if parts & HEIGHT != 0 {
            [y] = read_errors(input, [near_y])?;
        }
        if parts & ROTATION != 0 {
            let guess = self.rotation(guess);
            let largest = if input.bit()? { input.bits(2)? as usize } else { largest_part(guess) };
            let [a, b, c] = read_errors(input, other_parts(guess, largest))?
                .map(|part| part.clamp(-256, 256) as i16);
            rotation = [largest as i16, a, b, c];
        }
        Ok(Placement::Coarse { position: [x, y, z], rotation })
    }
}

fn quaternion([largest, rest @ ..]: [i16; 4]) -> [i64; 4] {
    let [a, b, c] = rest.map(|part| i64::from(part) * ONE / UNIT);
    let mut parts = [(ONE * ONE - a * a - b * b - c * c).max(0).isqrt(), a, b, c];
    parts.rotate_right(largest as usize % 4);
    parts
}

fn product([x, y, z, w]: [i64; 4], [a, b, c, d]: [i64; 4]) -> [i64; 4] {
    let parts = [
        w * a + x * d + y * c - z * b,
        w * b - x * c + y * d + z * a,
        w * c + x * b - y * a + z * d,
        w * d - x * a - y * b - z * c,
    ];
    parts.map(|part| (part / ONE).clamp(-2 * ONE, 2 * ONE))
}

fn largest_part(quaternion: [i64; 4]) -> usize {
    (0..4).max_by_key(|&at| quaternion[at].abs()).unwrap_or(3)
}

fn other_parts(quaternion: [i64; 4], largest: usize) -> [i32; 3] {
    let unit = if quaternion[largest] < 0 { -UNIT } else { UNIT };
    [1, 2, 3].map(|at| (quaternion[(largest + at) % 4] * unit + ONE / 2).div_euclid(ONE) as i32)
}

fn errors<const N: usize>(values: [i32; N], guesses: [i32; N]) -> [u64; N] {
    std::array::from_fn(|at| zigzag(values[at].wrapping_sub(guesses[at]).into()))
}

fn width(errors: &[u64]) -> u32 {
    u64::BITS - errors.iter().fold(0, |all, error| all | error).leading_zeros()
}

/// Errors that come together are of a size, as after a kick, so they share a width. The last one
/// leaves its top bit out if no other has had it.
#[inline(always)]
fn write_errors<const N: usize>(out: &mut Writer, errors: [u64; N]) {
    let width = width(&errors);
    match width {
        2..=7 => out.bits((width - 2).into(), 3),
        1 | 8 => out.bits(u64::from(width / 8) << 3 | 6, 4),
        0 | 9 | 10 => out.bits(u64::from(width.saturating_sub(8)) << 3 | 7, 5),
        _ => out.bits(u64::from(width - 1) << 5 | 31, 10),
    }
    let Some((last, others)) = errors.split_last().filter(|_| width > 0) else { return };
    others.iter().for_each(|&error| out.bits(error, width));
    let implied = u32::from(self::width(others) < width);
    out.bits(last ^ u64::from(implied) << (width - 1), width - implied);
}

fn read_errors<const N: usize>(
    input: &mut Reader,
    guesses: [i32; N],
) -> Result<[i32; N], Malformed> {
    let width = match input.bits(3)? {
        6 => 1 + 7 * input.bits(1)?,
        7 => match input.bits(2)? {
            0 => return Ok(guesses),
            3 => 1 + input.bits(5)?,
            rare => 8 + rare,
        },
        common => 2 + common,
    } as u32;
    let mut errors = [0; N];
    for at in 0..N {
        let implied = u32::from(at + 1 == N && self::width(&errors) < width);
        errors[at] = input.bits(width - implied)? | u64::from(implied) << (width - 1);
    }
    Ok(std::array::from_fn(|at| guesses[at].wrapping_add(unzigzag(errors[at]) as i32)))
}
