//! A store that forgets, for a match that has no other.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::{Answer, Ask, Op, Owner, Reply};

#[derive(Default)]
pub struct Memory {
    /// The value and its revision, by key and then by the key of its owner.
    records: BTreeMap<String, BTreeMap<Option<String>, (Json, i64)>>,
    names: BTreeMap<String, String>,
    last_revision: i64,
}

impl Memory {
    pub fn answer(&mut self, Ask { id, op }: Ask<Owner>) -> Reply {
        let result = match op {
            Op::Get { of, key } => {
                let of = of.map(|owner| owner.key);
                let record = self.records.get(&key).and_then(|records| records.get(&of));
                let (value, revision) = record.cloned().unwrap_or_default();
                Ok(Answer::Value { value, revision })
            }
            Op::Change { of, key, change } => {
                self.names.extend(of.clone().map(|Owner { key, name }| (key, name)));
                let records = self.records.entry(key).or_default();
                let (value, revision) = records.entry(of.map(|owner| owner.key)).or_default();
                change.apply(value, *revision).map(|next| match next {
                    Some(next) => {
                        if next != *value {
                            self.last_revision += 1;
                            *revision = if next.is_null() { 0 } else { self.last_revision };
                            *value = next;
                        }
                        Answer::Value { value: value.clone(), revision: *revision }
                    }
                    None => Answer::Stale { value: value.clone(), revision: *revision },
                })
            }
            Op::Top { key, count, lowest_first } => {
                let row = |(of, (value, revision)): (&Option<String>, &(Json, i64))| {
                    let (key, name) = self.names.get_key_value(of.as_ref()?)?;
                    Some((
                        *revision,
                        (Owner { key: key.clone(), name: name.clone() }, value.as_f64()?),
                    ))
                };
                let mut rows: Vec<_> =
                    self.records.get(&key).into_iter().flatten().filter_map(row).collect();
                let sign = if lowest_first { 1.0 } else { -1.0 };
                rows.sort_by(|(a_at, a), (b_at, b)| {
                    (a.1 * sign).total_cmp(&(b.1 * sign)).then(a_at.cmp(b_at))
                });
                Ok(Answer::Top(rows.into_iter().map(|(_, row)| row).take(count as usize).collect()))
            }
        };
        Reply { id, result }
    }
}
