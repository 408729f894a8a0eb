//! Gives the watchdog places at which to stop code that has no loop or call.
//!
//! Luau looks for an interrupt only at a call, a return and a jump back. Yet one instruction can
//! take milliseconds, as comparing two long strings does, and a script has room for a million in a
//! row. So a jump of no length is put into every long stretch.
//!
//! The opcodes are those of Luau's `Bytecode.h`, and `Cargo.toml` holds its version still.

/// Instructions that may be slow, between two places at which the watchdog can visit.
const STRETCH: u8 = 16;

const JUMPBACK: u8 = 24;
const JUMPX: u8 = 67;

/// An instruction's first word. The opcode is its lowest byte.
type Word = u32;

fn words(op: u8) -> usize {
    let has_aux = matches!(
        op,
        7 | 8 | 12 | 15 | 16 | 20 | 27..=32 | 53 | 55 | 58 | 60 | 66 | 74 | 75 | 77..=80
    );
    1 + usize::from(has_aux)
}

/// Calls, returns and the jumps of loops.
fn lets_watchdog_in(op: u8) -> bool {
    matches!(op, 21 | 22 | JUMPBACK | 57 | 58 | JUMPX)
}

/// Loads, moves, captures and tests that look at no string or table. No stop goes before one, which
/// keeps a closure with its captures, and the two loads of a comparison together.
fn is_quick(op: u8) -> bool {
    matches!(op, 0..=6 | 9..=11 | 23 | 25 | 26 | 45..=48 | 50 | 65 | 66 | 70 | 77..=80)
}

/// It skips the call that follows it, and so must stay as far from that.
fn is_fast_call(op: u8) -> bool {
    matches!(op, 60 | 68 | 73..=75 | 89)
}

/// For a jump, the bit of its word at which the signed offset begins.
fn offset_bit(op: u8) -> Option<u32> {
    match op {
        23..=32 | 56..=59 | 61 | 76..=80 => Some(16),
        JUMPX => Some(8),
        _ => None,
    }
}

fn target(at: usize, word: Word) -> Option<usize> {
    (at + 1).checked_add_signed((word.cast_signed() >> offset_bit(word as u8)?) as isize)
}

fn instructions(code: &[Word]) -> impl Iterator<Item = (usize, Word)> {
    let starts = std::iter::successors(Some(0), |&at| Some(at + words(*code.get(at)? as u8)));
    starts.map_while(|at| Some((at, *code.get(at)?)))
}

/// The places in a function's code that need a stop before them, in order.
pub fn find(code: &[Word]) -> Vec<usize> {
    // The longest stretch that leads to each place. Only loops jump back, so one pass will do.
    let mut stretches = vec![0; code.len()];
    let (mut stops, mut skipped_until) = (Vec::new(), 0);
    for (at, word) in instructions(code) {
        let op = word as u8;
        let stretch = match stretches[at] {
            stretch if at < skipped_until || is_quick(op) => stretch,
            _ if lets_watchdog_in(op) => 0,
            STRETCH => {
                stops.push(at);
                1
            }
            stretch => stretch + 1,
        };
        if is_fast_call(op) {
            skipped_until = at + (word >> 24) as usize + 2;
        }
        for next in target(at, word).into_iter().chain([at + words(op)]) {
            stretches.get_mut(next).into_iter().for_each(|it| *it = stretch.max(*it));
        }
    }
    stops
}

/// The code with `stops` in it, and the line of each word. Nothing if a jump no longer reaches.
pub fn insert(code: &[Word], lines: &[i32], stops: &[usize]) -> Option<Vec<(Word, i32)>> {
    let mut new = Vec::with_capacity(code.len() + stops.len());
    for (at, mut word) in instructions(code) {
        if stops.binary_search(&at).is_ok() {
            new.push((JUMPBACK.into(), lines[at]));
        }
        if let Some((target, bit)) = target(at, word).zip(offset_bit(word as u8)) {
            let target = target + stops.partition_point(|&stop| stop < target);
            let offset = target as i32 - new.len() as i32 - 1;
            (offset << bit >> bit == offset).then_some(())?;
            word = word & !(Word::MAX << bit) | (offset << bit).cast_unsigned();
        }
        new.push((word, lines[at]));
        new.extend((at + 1..at + words(word as u8)).map(|aux| (code[aux], lines[aux])));
    }
    Some(new)
}
