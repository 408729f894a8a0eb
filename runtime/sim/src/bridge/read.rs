//! Declared fields out of Lua, compared with what they held so that only changes cost memory.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Bridge;
use super::loose::Budget;
use super::raw::{Key, Raw, RawTable, Slot};
use super::record::Shape;
use crate::schema::{Bad, Range};
use crate::{Kind, Record, State, Type, Value, limits};

/// Compares one declared field with what it held before. It leaves Lua as it is.
pub(super) struct Reader<'a> {
    bridge: &'a Bridge,
    state: &'a State,
    notes: &'a mut Notes,
    budget: Budget,
    /// No less than the weight that the field has gained.
    pub grown: usize,
    /// Whether Lua differs from the value that was just read, and must be given it anew.
    pub is_untidy: bool,
    /// The same for places further in.
    pub repairs: Vec<Repair<'a>>,
}

pub(super) struct Repair<'a> {
    pub table: RawTable,
    pub key: Result<Key, Value>,
    pub ty: &'a Type,
    pub value: Value,
}

/// What the readers of one pass share.
#[derive(Default)]
pub(super) struct Notes {
    /// A table that two fields share becomes two, as it would on reload.
    seen: FxHashSet<RawTable>,
    /// For each place in the table of a map, the entry that it held in this pass and in the last.
    places: [FxHashMap<RawTable, Vec<u32>>; 2],
    /// Bytes of new values, refused ones too. One table can be put in any number of fields.
    fresh: usize,
}

impl Notes {
    pub fn begin(&mut self) {
        self.seen.clear();
        self.places.swap(0, 1);
        self.places[0].clear();
        self.fresh = 0;
    }
}

impl<'a> Reader<'a> {
    pub fn new(bridge: &'a Bridge, state: &'a State, notes: &'a mut Notes) -> Self {
        let budget = Budget::new(limits::FIELD - 8);
        Self { bridge, state, notes, budget, grown: 0, is_untidy: false, repairs: Vec::new() }
    }

    /// The value that Lua has, unless it is still `old`.
    #[inline(always)]
    pub fn read(&mut self, ty: &'a Type, raw: &Raw, old: &Value) -> Result<Option<Value>, Bad> {
        match *old {
            Value::Number(was) if raw.number() == Some(was) => Ok(None),
            _ => self.read_other(ty, raw.slot(), old),
        }
    }

    fn read_other(&mut self, ty: &'a Type, slot: Slot, old: &Value) -> Result<Option<Value>, Bad> {
        if self.is_same(slot, old) {
            return self.budget.spend(text_length(slot)).map(|()| None);
        }
        match (slot, old) {
            (Slot::Table(table), Value::List(_) | Value::Map(_) | Value::Record(_)) => {
                self.read_table(ty, table, old)
            }
            _ => {
                ty.replace(old, slot).map_or_else(|| self.read_anew(ty, slot, old), |v| Ok(Some(v)))
            }
        }
    }

    #[inline(always)]
    fn is_same(&self, slot: Slot, value: &Value) -> bool {
        let is_reference = matches!(value, Value::Entity(_) | Value::Player(_));
        slot.is(value) && (!is_reference || self.bridge.exists(self.state, value))
    }

    fn read_anew(&mut self, ty: &Type, slot: Slot, old: &Value) -> Result<Option<Value>, Bad> {
        if self.notes.fresh > 2 * limits::STATE {
            return Err(super::tally::too_heavy());
        }
        let Budget { spent: before, passed, .. } = self.budget;
        let loose = self.budget.loose(slot, 0);
        self.notes.fresh += std::mem::replace(&mut self.budget.spent, before) - before;
        self.notes.fresh += (self.budget.passed - passed) / 8;
        let loose = loose?;
        // Defaults may fill in far more than was given.
        let mut room = limits::FIELD;
        let value = ty.conform_within(&loose, Range::Clamp, &mut room);
        self.notes.fresh += limits::FIELD - room;
        let value = value?;
        let value = ty.pruned(&value, &|it| self.bridge.exists(self.state, it)).unwrap_or(value);
        let weight = value.weight();
        self.budget.spend(weight - 8)?;
        self.grown += weight;
        self.is_untidy = value != loose || matches!(loose, Value::List(_) | Value::Map(_));
        Ok((value != *old).then_some(value))
    }

    fn read_table(
        &mut self,
        ty: &'a Type,
        table: RawTable,
        old: &Value,
    ) -> Result<Option<Value>, Bad> {
        let (shape, repairs) = (self.bridge.metatables.known(ty), self.repairs.len());
        let shape = shape.filter(|it| it.owns(table) && self.notes.seen.insert(table));
        let read = match (&ty.kind, shape) {
            (Kind::Record(record), Some(shape)) => {
                self.read_record(record, &shape.keys, table, old)
            }
            (Kind::List(of), Some(_)) if table.items().is_some() => {
                self.read_list(ty, of, table, old)
            }
            (Kind::Map(keys, of), Some(_)) => self.read_map(ty, [keys, of], table, old),
            _ => self.read_anew(ty, Slot::Table(table), old),
        };
        // What is written anew takes the tables in it away.
        self.repairs.truncate(if self.is_untidy { repairs } else { usize::MAX });
        read
    }

    /// The quick way past most items of a large table: a number, or a record of `shape` with no table
    /// in it, that is as it was. The caller sees to it that the budget holds.
    #[inline(always)]
    fn skip(&mut self, shape: Option<&Shape>, raw: &Raw, old: &Value) -> bool {
        if let Value::Number(was) = *old {
            return raw.number() == Some(was);
        }
        let (Value::Record(values), Some(shape), Slot::Table(table)) = (old, shape, raw.slot())
        else {
            return false;
        };
        let mut weight = 0;
        let is_same = |(&key, was)| {
            let slot = table.get(key).slot();
            weight += 8 + text_length(slot);
            self.is_same(slot, was)
        };
        let is_same = shape.owns(table)
            && shape.keys.iter().zip(values.iter()).all(is_same)
            && self.notes.seen.insert(table);
        self.budget.spent += if is_same { weight } else { 0 };
        is_same
    }

    /// Reads what `table` holds under `key`, and notes it if Lua must be given that anew.
    #[inline(always)]
    fn read_part(
        &mut self,
        (table, key): (RawTable, impl FnOnce() -> Result<Key, Value>),
        ty: &'a Type,
        raw: &Raw,
        old: &Value,
    ) -> Result<Option<Value>, Bad> {
        let new = self.read(ty, raw, old)?;
        if self.is_untidy {
            self.is_untidy = false;
            let value = new.as_ref().unwrap_or(old).clone();
            self.repairs.push(Repair { table, key: key(), ty, value });
        }
        Ok(new)
    }

    fn read_record(
        &mut self,
        record: &'a Record,
        keys: &[Key],
        table: RawTable,
        old: &Value,
    ) -> Result<Option<Value>, Bad> {
        self.budget.spend(8 * keys.len())?;
        let mut changed = None;
        for (at, ((field, &key), was)) in
            record.fields.iter().zip(keys).zip(old.items()).enumerate()
        {
            let is = self.read_part((table, || Ok(key)), &field.ty, table.get(key), was);
            if let Some(is) = is.map_err(|bad| bad.in_field(&field.name))? {
                changed.get_or_insert_with(|| old.items().to_vec())[at] = is;
            }
        }
        Ok(changed.map(|values| Value::Record(Arc::new(values))))
    }

    fn read_list(
        &mut self,
        ty: &Type,
        of: &'a Type,
        table: RawTable,
        old: &Value,
    ) -> Result<Option<Value>, Bad> {
        let (raws, old) = (table.items().unwrap_or_default(), old.items());
        self.budget.spend(8 * raws.len())?;
        let copy = || {
            let mut items = Vec::with_capacity(raws.len());
            items.extend_from_slice(&old[..old.len().min(raws.len())]);
            items.resize(raws.len(), Value::Nil);
            items
        };
        let mut changed = (raws.len() != old.len()).then(copy);
        let (shape, mut next) = (self.bridge.metatables.known(of), 0);
        loop {
            let rest = raws[next..].iter().zip(old.get(next..).unwrap_or_default());
            let at =
                next + rest.take_while(|(raw, was)| self.skip(shape.as_deref(), raw, was)).count();
            self.budget.spend(0)?;
            let Some(raw) = raws.get(at) else { break };
            next = at + 1;
            if raw.is_nil() {
                return Err(Bad::new("a list has no holes and no named keys"));
            }
            let key = || Err(Value::Number((at + 1) as f64));
            let is = self.read_part((table, key), of, raw, old.get(at).unwrap_or(&Value::Nil));
            if let Some(is) = is.map_err(|bad| bad.at_key(at + 1))? {
                changed.get_or_insert_with(copy)[at] = is;
            }
        }
        let Some(mut items) = changed else { return Ok(None) };
        if raws.len() != old.len() {
            ty.check_length(raws.len(), "items")?;
        }
        if of.refers {
            items.retain(|item| *item != Value::Nil);
            self.is_untidy = items.len() < raws.len();
        }
        Ok(Some(Value::List(Arc::new(items))))
    }

    fn read_map(
        &mut self,
        ty: &Type,
        [keys, of]: [&'a Type; 2],
        table: RawTable,
        old: &Value,
    ) -> Result<Option<Value>, Bad> {
        let (old, shape) = (old.entries(), self.bridge.metatables.known(of));
        let mut places = self.notes.places[1].remove(&table).unwrap_or_default();
        places.resize(table.capacity(), u32::MAX);
        let (mut edits, mut has_dead_key) = (Edits::new(old.len()), false);
        for (place, slot, raw) in table.entries() {
            self.budget.spend(16 + text_length(slot))?;
            let mut at = places[place] as usize;
            if !old.get(at).is_some_and(|(key, _)| self.is_same(slot, key)) {
                let key = Budget::new(limits::FIELD).key(slot)?;
                if !self.bridge.exists(self.state, &key) {
                    has_dead_key = true;
                    continue;
                }
                match old.binary_search_by(|(known, _)| known.key_order(&key)) {
                    Ok(found) => (at, places[place]) = (found, found as u32),
                    Err(before) => {
                        let blame = |bad: Bad| bad.at_key(&key);
                        keys.conform(&key, Range::Refuse).map_err(blame)?;
                        let is = self.read_part((table, || Err(key.clone())), of, raw, &Value::Nil);
                        self.grown += key.weight();
                        edits.added.extend(is.map_err(blame)?.map(|is| (before, (key, is))));
                        continue;
                    }
                }
            }
            let (key, was) = &old[at];
            edits.is_kept[at] = true;
            if !self.skip(shape.as_deref(), raw, was) {
                let is = self.read_part((table, || Err(key.clone())), of, raw, was);
                match is.map_err(|bad| bad.at_key(key))? {
                    Some(Value::Nil) => edits.is_kept[at] = false,
                    is => edits.changed.extend(is.map(|is| (at, is))),
                }
            }
        }
        self.budget.spend(0)?;
        self.is_untidy = has_dead_key;
        let entries = edits.apply(old, &mut places);
        self.notes.places[0].insert(table, places);
        entries.iter().try_for_each(|entries| ty.check_length(entries.len(), "entries"))?;
        Ok(entries.map(|entries| Value::Map(Arc::new(entries))))
    }
}

type Entry = (Value, Value);

/// What scripts did to a map, by the places of its old entries.
struct Edits {
    is_kept: Vec<bool>,
    changed: Vec<(usize, Value)>,
    /// Each goes before the old entry at its place.
    added: Vec<(usize, Entry)>,
}

impl Edits {
    fn new(length: usize) -> Self {
        Self { is_kept: vec![false; length], changed: Vec::new(), added: Vec::new() }
    }

    /// The entries that the map now has, unless they are `old`. `places` follows those that move.
    fn apply(mut self, old: &[Entry], places: &mut [u32]) -> Option<Vec<Entry>> {
        if self.changed.is_empty() && self.added.is_empty() && !self.is_kept.contains(&false) {
            return None;
        }
        self.added.sort_by(|(_, a), (_, b)| a.0.key_order(&b.0));
        let mut entries = Vec::with_capacity(old.len() + self.added.len());
        let (mut added, mut moves) =
            (self.added.into_iter().peekable(), Vec::with_capacity(old.len()));
        for (at, entry) in old.iter().enumerate() {
            while let Some((_, new)) = added.next_if(|(before, _)| *before == at) {
                entries.push(new);
            }
            moves.push(entries.len() as u32);
            if self.is_kept[at] {
                entries.push(entry.clone());
            }
        }
        entries.extend(added.map(|(_, new)| new));
        self.changed.into_iter().for_each(|(at, value)| entries[moves[at] as usize].1 = value);
        places.iter_mut().for_each(|at| *at = moves.get(*at as usize).copied().unwrap_or(u32::MAX));
        Some(entries)
    }
}

fn text_length(slot: Slot) -> usize {
    if let Slot::Text(text) = slot { text.len() } else { 0 }
}
