//! The text form: `Name[field<kind:value>…]{children}`.
//!
//! Fyrox skips over anything that it does not expect. We accept only what it writes, and any white
//! space between items, so that the two readers cannot see different trees in one file.

use std::str::FromStr;

use base64::{Engine, engine::general_purpose::STANDARD};

use super::tree::{Cursor, Fault, Field, Region, Value};

pub const MAGIC: &[u8] = b"FTAX";

const ENDS_WORD: [bool; 256] = {
    let (mut table, mut marks) = ([false; 256], b"[]{}<>:; \t\n\x0c\r".as_slice());
    while let [mark, rest @ ..] = marks {
        (table[*mark as usize], marks) = (true, rest);
    }
    table
};

pub fn version(cursor: &mut Cursor) -> Result<u32, Fault> {
    expect(cursor, b':').and_then(|()| number(cursor, b';'))
}

/// A file that holds `region` and nothing else.
pub fn wrap(region: &[u8]) -> Vec<u8> {
    [MAGIC, format!(":{};Root[]{{", super::VERSION).as_bytes(), region, b"}"].concat()
}

pub fn region<'a>(cursor: &mut Cursor<'a, '_>) -> Result<Region<'a>, Fault> {
    skip_space(cursor);
    let start = cursor.at;
    let name = word(cursor, b'[')?;
    let mut region = cursor.open(name, start, start)?;
    while !next_is(cursor, b']') {
        cursor.count(1)?;
        region.fields.push(Field { name: word(cursor, b'<')?, value: value(cursor)? });
    }
    expect(cursor, b'{')?;
    while !next_is(cursor, b'}') {
        let child = self::region(cursor)?;
        cursor.adopt(&mut region, child)?;
    }
    cursor.close(region)
}

fn value<'a>(cursor: &mut Cursor<'a, '_>) -> Result<Value<'a>, Fault> {
    let kind = word(cursor, b':')?;
    let parts = match kind {
        "u8" | "u16" | "u32" | "u64" => return number(cursor, b'>').map(Value::Whole),
        "bool" => return number(cursor, b'>').map(|flag: bool| Value::Whole(flag.into())),
        "vec2u32" => return Ok(Value::Pair([number(cursor, b';')?, number(cursor, b'>')?])),
        "data" => return blob(cursor).map(|bytes| Value::Blob(bytes.into())),
        "str" => return string(cursor).map(Value::Text),
        "f32" => return number(cursor, b'>').map(Value::Real),
        "podarray" => {
            let (kind, element) = (number(cursor, b';')?, number(cursor, b';')?);
            return Ok(Value::Array { kind, element, length: blob(cursor)?.len() });
        }
        "uuid" => {
            skip_space(cursor);
            let at = cursor.at;
            let uuid: uuid::fmt::Hyphenated = number(cursor, b'>')?;
            return Ok(Value::Uuid(uuid.into_uuid(), at));
        }
        "i8" | "i16" | "i32" | "i64" | "f64" => 1,
        "complex" => 2,
        "quat" | "mat2" => 4,
        "mat3" => 9,
        "mat4" => 16,
        _ => match kind.as_bytes() {
            [b'v', b'e', b'c', parts @ b'2'..=b'4', ..] => parts - b'0',
            _ => return Err(cursor.fault("a value is of an unknown kind")),
        },
    };
    (1..=parts).try_for_each(|part| {
        number::<f64>(cursor, if part < parts { b';' } else { b'>' }).map(drop)
    })?;
    Ok(Value::Other)
}

/// A backslash escapes a quote, but not another backslash.
fn string<'a>(cursor: &mut Cursor<'a, '_>) -> Result<&'a str, Fault> {
    expect(cursor, b'"')?;
    let rest = cursor.rest();
    let end = (0..rest.len()).find(|&at| rest[at] == b'"' && (at == 0 || rest[at - 1] != b'\\'));
    let text = cursor.take_text(end.ok_or_else(|| cursor.fault("a text has no end"))? + 1)?;
    if next_is(cursor, b'>') {
        return Ok(text);
    }
    Err(cursor.fault("a text runs on. Fyrox cannot save one that ends in a backslash"))
}

fn blob(cursor: &mut Cursor) -> Result<Vec<u8>, Fault> {
    STANDARD.decode(word(cursor, b'>')?).map_err(|_| cursor.fault("an array is not base64"))
}

fn number<T: FromStr>(cursor: &mut Cursor, end: u8) -> Result<T, Fault> {
    word(cursor, end)?.parse().map_err(|_| cursor.fault("a value is not of the kind that it says"))
}

fn word<'a>(cursor: &mut Cursor<'a, '_>, end: u8) -> Result<&'a str, Fault> {
    skip_space(cursor);
    let rest = cursor.rest();
    let length = rest.iter().position(|&byte| ENDS_WORD[usize::from(byte)]);
    let word = cursor.take_text(length.unwrap_or(rest.len()))?;
    expect(cursor, end).map(|()| word)
}

fn expect(cursor: &mut Cursor, mark: u8) -> Result<(), Fault> {
    if next_is(cursor, mark) {
        return Ok(());
    }
    Err(cursor.fault(match cursor.rest().first() {
        Some(&found) => format!("expected {:?}, found {:?}", mark as char, found as char),
        None => "it ends too early".into(),
    }))
}

/// Moves past `mark` if it comes next.
fn next_is(cursor: &mut Cursor, mark: u8) -> bool {
    skip_space(cursor);
    let found = cursor.rest().first() == Some(&mark);
    cursor.at += usize::from(found);
    found
}

fn skip_space(cursor: &mut Cursor) {
    cursor.at += cursor.rest().len() - cursor.rest().trim_ascii_start().len();
}
