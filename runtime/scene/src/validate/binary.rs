//! The binary form: little-endian, with a count before every name, list and array.

use fyrox::core::Uuid;

use super::tree::{Cursor, Fault, Field, Region, Value};

pub fn read(bytes: &[u8]) -> Result<(u32, Region<'_>), Fault> {
    let mut cursor = Cursor::new(bytes);
    let version = whole(&mut cursor, 4)? as u32;
    Ok((version, region(&mut cursor, 0)?))
}

fn region<'a>(cursor: &mut Cursor<'a>, nesting: usize) -> Result<Region<'a>, Fault> {
    let name = text(cursor)?;
    let mut region = cursor.open(name, nesting)?;
    for _ in 0..whole(cursor, 4)? {
        cursor.count(1)?;
        region.fields.push(Field { name: text(cursor)?, value: value(cursor)? });
    }
    for _ in 0..whole(cursor, 4)? {
        region.children.push(self::region(cursor, nesting + 1)?);
    }
    cursor.close(region)
}

/// The numbers are those that Fyrox's writer gives to each kind of value.
fn value<'a>(cursor: &mut Cursor<'a>) -> Result<Value<'a>, Fault> {
    let size = match whole(cursor, 1)? as usize {
        kind @ (1 | 3 | 5 | 7) => return whole(cursor, 1 << (kind / 2)).map(Value::Whole),
        15 => return whole(cursor, 1).map(|flag| Value::Whole(flag.min(1))),
        41 => return Ok(Value::Pair([whole(cursor, 4)?, whole(cursor, 4)?])),
        14 => return counted(cursor, 4).map(|bytes| Value::Blob(bytes.into())),
        50 => return text(cursor).map(|_| Value::Other),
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
        6 | 9 => 4,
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

fn counted<'a>(cursor: &mut Cursor<'a>, count_size: usize) -> Result<&'a [u8], Fault> {
    let length = whole(cursor, count_size)?;
    cursor.take(length.try_into().unwrap_or(usize::MAX))
}

fn text<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str, Fault> {
    let length = whole(cursor, 4)? as usize;
    cursor.take_text(length)
}
