//! A value, coded against one that the other side has. It needs no schema.

use std::cmp::Ordering;
use std::sync::Arc;

use kumpu_sim::{EntityId, PlayerId, Value, Vec3, limits};

use super::{Malformed, Reader, Writer};

/// The limit on scripts, and the records that a snapshot wraps their values in.
const MAX_DEPTH: usize = limits::DEPTH + 4;
/// More than any field within its limit can hold.
const MAX_ITEMS: usize = limits::FIELD / 8;

// What happens to a map after a run of entries that stay.
const END: u64 = 0;
const REMOVE: u64 = 1;
const CHANGE: u64 = 2;
const INSERT: u64 = 3;

fn tag(value: &Value) -> u64 {
    match value {
        Value::Nil => 0,
        Value::Boolean(_) => 1,
        Value::Number(_) => 2,
        Value::Text(_) => 3,
        Value::Vector(_) => 4,
        Value::Entity(_) => 5,
        Value::Player(_) => 6,
        Value::List(_) => 7,
        Value::Map(_) => 8,
        Value::Record(_) => 9,
    }
}

pub fn write_value(out: &mut Writer, value: &Value, base: &Value) {
    if out.bit(tag(value) != tag(base)) {
        out.bits(tag(value), 4);
    }
    match value {
        Value::Nil => {}
        Value::Boolean(flag) => out.bits((*flag).into(), 1),
        Value::Number(number) => write_number(out, *number, number_of(base)),
        Value::Text(text) => out.bytes(text.as_bytes()),
        Value::Vector(vector) => {
            for (part, base) in vector.to_array().into_iter().zip(parts_of(base)) {
                if out.bit(part != base) {
                    write_number(out, part.into(), base.into());
                }
            }
        }
        Value::Entity(EntityId(id)) | Value::Player(PlayerId(id)) => out.number((*id).into(), 4),
        Value::List(items) | Value::Record(items) => write_items(out, items, base.items()),
        Value::Map(entries) => write_entries(out, entries, base.entries()),
    }
}

pub fn read_value(input: &mut Reader, base: &Value) -> Result<Value, Malformed> {
    read(input, base, 0)
}

fn read(input: &mut Reader, base: &Value, depth: usize) -> Result<Value, Malformed> {
    let tag = if input.bit()? { input.bits(4)? } else { tag(base) };
    Ok(match tag {
        0 => Value::Nil,
        1 => Value::Boolean(input.bit()?),
        2 => Value::Number(read_number(input, number_of(base))?),
        3 => str::from_utf8(&input.bytes()?).map_err(|_| Malformed)?.into(),
        4 => {
            let mut parts = parts_of(base);
            for part in &mut parts {
                if input.bit()? {
                    *part = read_number(input, (*part).into())? as f32;
                }
            }
            Value::Vector(
                Some(Vec3::from(parts)).filter(|vector| vector.is_finite()).ok_or(Malformed)?,
            )
        }
        5 => Value::Entity(EntityId(input.id(4)?)),
        6 => Value::Player(PlayerId(input.id(4)?)),
        _ if depth >= MAX_DEPTH => return Err(Malformed),
        7 => Value::List(Arc::new(read_items(input, base.items(), depth + 1)?)),
        8 => Value::Map(Arc::new(read_entries(input, base.entries(), depth + 1)?)),
        9 => Value::Record(Arc::new(read_items(input, base.items(), depth + 1)?)),
        _ => return Err(Malformed),
    })
}

fn number_of(base: &Value) -> f64 {
    if let Value::Number(number) = base { *number } else { 0.0 }
}

fn parts_of(base: &Value) -> [f32; 3] {
    if let Value::Vector(vector) = base { vector.to_array() } else { [0.0; 3] }
}

fn whole(number: f64) -> Option<i64> {
    Some(number as i64).filter(|&whole| whole as f64 == number && whole.unsigned_abs() < 1 << 31)
}

fn write_number(out: &mut Writer, number: f64, base: f64) {
    if out.bit(whole(number).is_some()) {
        out.signed(number as i64 - whole(base).unwrap_or(0), 2);
    } else if out.bit(f64::from(number as f32) == number) {
        out.bits((number as f32).to_bits().into(), 32);
    } else {
        out.wide(number.to_bits(), 64);
    }
}

fn read_number(input: &mut Reader, base: f64) -> Result<f64, Malformed> {
    let number = if input.bit()? {
        (input.signed(2)? + whole(base).unwrap_or(0)) as f64
    } else if input.bit()? {
        f32::from_bits(input.bits(32)? as u32).into()
    } else {
        f64::from_bits(input.wide(64)?)
    };
    if number.is_finite() { Ok(number) } else { Err(Malformed) }
}

/// Items are matched by place, but for a common end. So an insertion or a removal anywhere in a
/// list costs no more than one at its end.
fn write_items(out: &mut Writer, items: &[Value], base: &[Value]) {
    let mut end = 0;
    if out.bit(items.len() != base.len()) {
        end = items.iter().rev().zip(base.iter().rev()).take_while(|(a, b)| a == b).count();
        out.count(items.len());
        out.count(end);
    }
    let (items, mut same) = (&items[..items.len() - end], 0);
    for (at, item) in items.iter().enumerate() {
        if base.get(at) == Some(item) {
            same += 1;
        } else {
            out.count(std::mem::take(&mut same));
            write_value(out, item, base.get(at).unwrap_or(&Value::Nil));
        }
    }
    if same > 0 {
        out.count(same);
    }
}

fn read_items(input: &mut Reader, base: &[Value], depth: usize) -> Result<Vec<Value>, Malformed> {
    let (mut length, mut end) = (base.len(), 0);
    if input.bit()? {
        length = input.count(MAX_ITEMS)?;
        end = input.count(length.min(base.len()))?;
    }
    input.spend(8 * length)?;
    let mut items = Vec::with_capacity(length.min(base.len() + 16));
    while items.len() < length - end {
        let same = items.len()..items.len() + input.count(length - end - items.len())?;
        if !same.is_empty() {
            items.extend_from_slice(base.get(same).ok_or(Malformed)?);
        }
        if items.len() < length - end {
            items.push(read(input, base.get(items.len()).unwrap_or(&Value::Nil), depth)?);
        }
    }
    items.extend_from_slice(&base[base.len() - end..]);
    Ok(items)
}

fn write_entries(out: &mut Writer, mut entries: &[(Value, Value)], mut base: &[(Value, Value)]) {
    loop {
        let same = entries.iter().zip(base).take_while(|(a, b)| a == b).count();
        (entries, base) = (&entries[same..], &base[same..]);
        out.count(same);
        let Some((key, value)) = entries.first() else { return out.bits(END, 2) };
        match base.first().map_or(Ordering::Less, |(other, _)| key.key_order(other)) {
            Ordering::Greater => {
                out.bits(REMOVE, 2);
                base = &base[1..];
            }
            Ordering::Equal => {
                out.bits(CHANGE, 2);
                write_value(out, value, &base[0].1);
                (entries, base) = (&entries[1..], &base[1..]);
            }
            Ordering::Less => {
                out.bits(INSERT, 2);
                write_value(out, key, &Value::Nil);
                write_value(out, value, &Value::Nil);
                entries = &entries[1..];
            }
        }
    }
}

fn read_entries(
    input: &mut Reader,
    mut base: &[(Value, Value)],
    depth: usize,
) -> Result<Vec<(Value, Value)>, Malformed> {
    let mut entries = Vec::new();
    while entries.len() <= MAX_ITEMS {
        let same;
        (same, base) = base.split_at(input.count(base.len())?);
        input.spend(16 * (same.len() + 1))?;
        entries.extend_from_slice(same);
        match input.bits(2)? {
            END if entries.is_sorted_by(|a, b| a.0.key_order(&b.0).is_lt()) => return Ok(entries),
            END => break,
            INSERT => {
                let key = read(input, &Value::Nil, MAX_DEPTH)?;
                if matches!(key, Value::Nil | Value::Vector(_)) {
                    break;
                }
                entries.push((key, read(input, &Value::Nil, depth)?));
            }
            step => {
                let (key, was) = base.split_off_first().ok_or(Malformed)?;
                if step == CHANGE {
                    entries.push((key.clone(), read(input, was, depth)?));
                }
            }
        }
    }
    Err(Malformed)
}
