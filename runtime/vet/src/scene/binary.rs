//! The binary form: little-endian, with a count before every name, list and array.

use uuid::Uuid;

use super::tree::{Cursor, Fault, Field, Region, Value};

pub const MAGIC: &[u8] = b"FBAF";

pub fn version(cursor: &mut Cursor) -> Result<u32, Fault> {
    whole(cursor, 4).map(|version| version as u32)
}

/// A file that holds `region` and nothing else.
pub fn wrap(region: &[u8]) -> Vec<u8> {
    let counts = [super::VERSION, 0, 0, u32::from(!region.is_empty())].map(u32::to_le_bytes);
    [MAGIC, counts.as_flattened(), region].concat()
}

pub fn region<'a>(cursor: &mut Cursor<'a, '_>) -> Result<Region<'a>, Fault> {
    let start = cursor.at;
    let name = text(cursor)?;
    let mut region = cursor.open(name, start, start + 4)?;
    for _ in 0..whole(cursor, 4)? {
        cursor.count(1)?;
        region.fields.push(Field { name: text(cursor)?, value: value(cursor)? });
    }
    for _ in 0..whole(cursor, 4)? {
        let child = self::region(cursor)?;
        cursor.adopt(&mut region, child)?;
    }
    cursor.close(region)
}

/// The numbers are those that Fyrox's writer gives to each kind of value.
fn value<'a>(cursor: &mut Cursor<'a, '_>) -> Result<Value<'a>, Fault> {
    let size = match whole(cursor, 1)? as usize {
        kind @ (1 | 3 | 5 | 7) => return whole(cursor, 1 << (kind / 2)).map(Value::Whole),
        15 => return whole(cursor, 1).map(|flag| Value::Whole(flag.min(1))),
        41 => return Ok(Value::Pair([whole(cursor, 4)?, whole(cursor, 4)?])),
        14 => return counted(cursor, 4).map(|bytes| Value::Blob(bytes.into())),
        50 => return text(cursor).map(Value::Text),
        9 => return whole(cursor, 4).map(|bits| Value::Real(f32::from_bits(bits as u32))),
        19 => {
            let at = cursor.at;
            let uuid = Uuid::from_slice(cursor.take(16)?).expect("it is 16 bytes");
            return Ok(Value::Uuid(uuid, at));
        }
        21 => {
            let (kind, element) = (whole(cursor, 1)? as u8, whole(cursor, 4)? as u32);
            return Ok(Value::Array { kind, element, length: counted(cursor, 8)?.len() });
        }
        2 => 1,
        4 => 2,
        6 => 4,
        8 | 10 | 17 | 20 => 8,
        11 => 12,
        12 | 18 | 22 => 16,
        16 => 36,
        13 => 64,
        kind @ 23..=25 => (kind - 21) * 8,
        // Vectors of 2, 3 and 4 integers: signed then unsigned, from 8 bits to 64.
        kind @ 26..=49 => (2 + (kind - 26) % 3) << ((kind - 26) / 6),
        _ => return Err(cursor.fault("a value is of an unknown kind")),
    };
    cursor.take(size).map(|_| Value::Other)
}

fn whole(cursor: &mut Cursor, size: usize) -> Result<u64, Fault> {
    Ok(cursor.take(size)?.iter().rev().fold(0, |whole, &byte| whole << 8 | u64::from(byte)))
}

fn counted<'a>(cursor: &mut Cursor<'a, '_>, count_size: usize) -> Result<&'a [u8], Fault> {
    let length = whole(cursor, count_size)?;
    cursor.take(length.try_into().unwrap_or(usize::MAX))
}

fn text<'a>(cursor: &mut Cursor<'a, '_>) -> Result<&'a str, Fault> {
    let length = whole(cursor, 4)? as usize;
    cursor.take_text(length)
}
