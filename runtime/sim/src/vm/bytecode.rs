//! Just enough of Luau's bytecode format to put [`stops`] in the functions of a compiled script.

use super::stops;

/// The versions of the format and of its types that Luau's `lvmload.cpp` was read for.
const VERSIONS: [u8; 2] = [14, 3];

const UNKNOWN: &str = "Kumpu was built with a version of Luau that it does not know";
const TOO_LONG: &str = "a branch or a loop in this script is too long. Split it into functions.";

type Read<T> = Result<T, &'static str>;

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Read<&'a [u8]> {
        self.0.split_off(..count).ok_or(UNKNOWN)
    }

    fn byte(&mut self) -> Read<u8> {
        Ok(self.bytes(1)?[0])
    }

    fn words(&mut self, count: usize) -> Read<impl Iterator<Item = u32> + use<'a>> {
        Ok(self.bytes(4 * count)?.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)))
    }

    /// Luau writes these as postcard does.
    fn number(&mut self) -> Read<usize> {
        let number;
        (number, self.0) = postcard::take_from_bytes(self.0).or(Err(UNKNOWN))?;
        Ok(number)
    }

    fn sized(&mut self) -> Read<&'a [u8]> {
        self.number().and_then(|size| self.bytes(size))
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<()> {
        (0..self.number()?).try_for_each(|_| item(self).map(drop))
    }

    fn constant(&mut self) -> Read<()> {
        match self.byte()? {
            kind @ (0..=2 | 4 | 7) => {
                self.bytes([0, 1, 8, 0, 4, 0, 0, 16][kind as usize]).map(drop)
            }
            // A string, a function, and a table without values and with them.
            3 | 6 => self.number().map(drop),
            5 => self.list(Self::number),
            8 => self.list(|entry| entry.number().and_then(|_| entry.bytes(4))),
            _ => Err(UNKNOWN),
        }
    }

    /// The bytes that `read` goes over.
    fn span<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<&'a [u8]> {
        let all = self.0;
        read(self).map(|_| &all[..all.len() - self.0.len()])
    }
}

fn write_number(bytes: Vec<u8>, number: usize) -> Vec<u8> {
    postcard::to_extend(&number, bytes).expect("a vector takes any number")
}

pub fn with_stops(bytecode: &[u8]) -> Read<Vec<u8>> {
    let mut reader = Reader(bytecode);
    let head = reader.span(|head| {
        let versions = head.bytes(2)?;
        head.list(Reader::sized)?;
        let has_named_types = head.byte()? != 0;
        (versions == VERSIONS && !has_named_types).then_some(()).ok_or(UNKNOWN)
    })?;
    let count = reader.number()?;
    let mut new = write_number(head.to_vec(), count);
    for _ in 0..count {
        let function = reader.sized()?;
        let changed = function_with_stops(Reader(function))?;
        let function = changed.as_deref().unwrap_or(function);
        new = write_number(new, function.len());
        new.extend(function);
    }
    new.extend(reader.0);
    Ok(new)
}

/// Nothing if it needs none.
fn function_with_stops(mut reader: Reader) -> Read<Option<Vec<u8>>> {
    let head = reader.span(|head| head.bytes(5).and_then(|_| head.sized()))?;
    let code: Vec<_> = reader.number().and_then(|length| reader.words(length))?.collect();
    let stops = stops::find(&code);
    if stops.is_empty() {
        return Ok(None);
    }
    // Its constants, the functions in it, its first line and its name.
    let middle = reader.span(|middle| {
        middle.list(Reader::constant)?;
        middle.list(Reader::number)?;
        middle.number().and_then(|_| middle.number())
    })?;
    let lines = lines(&mut reader, code.len())?;
    // It has no names of locals and no feedback, which would both hold places in the code.
    let rest = Some(reader.0).filter(|rest| rest.starts_with(&[0, 0])).ok_or(UNKNOWN)?;

    let code = stops::insert(&code, &lines, &stops).ok_or(TOO_LONG)?;
    let mut new = write_number(head.to_vec(), code.len());
    new.extend(code.iter().flat_map(|(word, _)| word.to_le_bytes()));
    new.extend(middle);
    // Each word is a span of its own.
    new.extend([1, 0].into_iter().chain(std::iter::repeat_n(0, code.len())));
    let mut last = 0;
    new.extend(
        code.iter().flat_map(|&(_, at)| (at - std::mem::replace(&mut last, at)).to_le_bytes()),
    );
    new.extend(rest);
    Ok(Some(new))
}

/// A word's line is that of its span plus a byte of its own. Both come as differences.
fn lines(reader: &mut Reader, length: usize) -> Read<Vec<i32>> {
    let &[1, span_bits] = reader.bytes(2)? else { return Err(UNKNOWN) };
    let own = reader.bytes(length)?.chunks(1 << span_bits);
    let (mut lines, mut base, mut offset) = (Vec::with_capacity(length), 0, 0u8);
    for (step, own) in reader.words(own.len())?.zip(own) {
        base += step.cast_signed();
        for step in own {
            offset = offset.wrapping_add(*step);
            lines.push(base + i32::from(offset));
        }
    }
    Ok(lines)
}
