//! Values into Lua.

use super::stack::Stack;
use super::{Bridge, Root};
use crate::{Kind, State, Type, Value};

impl Bridge {
    /// Pushes a value as fresh tables. What it names but is not there reads nil, and is left out
    /// of declared lists and maps.
    pub(super) fn push(
        &self,
        stack: Stack,
        state: &State,
        ty: Option<&Type>,
        value: &Value,
        frozen: bool,
    ) {
        let kind = ty.map(|ty| &ty.kind);
        match value {
            Value::Boolean(flag) => return stack.push_boolean(*flag),
            Value::Number(number) => return stack.push_number(*number),
            Value::Text(text) => return stack.push_text(text),
            Value::Vector(vector) => return stack.push_vector(*vector),
            // Only the loose arguments of an event may name an entity that is not in the match.
            &Value::Entity(id) if ty.is_none() && state.entities.get_named(id).is_some() => {
                return self.push_entity(stack, id);
            }
            &Value::Entity(id) if self.exists(state, value) => return self.push_entity(stack, id),
            &Value::Player(id) => return stack.push_raw(self.player(id)),
            Value::Nil | Value::Entity(_) => return stack.push_nil(),
            Value::List(items) => {
                let of = if let Some(Kind::List(of)) = kind { Some(&**of) } else { None };
                stack.new_table(items.len(), 0);
                let items = items.iter().filter(|item| of.is_none() || self.exists(state, item));
                for (at, item) in items.enumerate() {
                    self.push(stack, state, of, item, frozen);
                    stack.set_index(-2, at + 1);
                }
            }
            Value::Map(entries) => {
                let of = if let Some(Kind::Map(_, of)) = kind { Some(&**of) } else { None };
                stack.new_table(0, entries.len());
                for (key, value) in entries.iter().filter(|(key, _)| self.exists(state, key)) {
                    self.push(stack, state, None, key, frozen);
                    self.push(stack, state, of, value, frozen);
                    stack.set(-3);
                }
            }
            Value::Record(values) => {
                stack.new_table(0, values.len());
                if let Some(ty) = ty {
                    let shape = self.metatables.of(stack, self, ty);
                    for ((field, &key), value) in
                        ty.fields().iter().zip(&shape.keys).zip(values.iter())
                    {
                        stack.push_raw(key);
                        self.push(stack, state, Some(&field.ty), value, frozen);
                        stack.set(-3);
                    }
                }
            }
        }
        if let Some(ty) = ty {
            self.metatables.apply(stack, self, ty);
        }
        stack.freeze(-1, frozen);
    }

    /// Whether it is something: not nil, nor a reference to what is gone.
    pub fn exists(&self, state: &State, value: &Value) -> bool {
        match *value {
            Value::Nil => false,
            Value::Entity(id) => state.entities.get(id).is_some(),
            Value::Player(id) => self.roster.table(id).is_some(),
            _ => true,
        }
    }

    /// Writes the fields that changed. After a `recount`, what a reference leads to may have too.
    pub(super) fn show_root(
        &self,
        stack: Stack,
        state: &State,
        ty: &Type,
        root: &Root,
        value: &Value,
        recount: bool,
    ) {
        let shown = root.shown.borrow();
        if *shown == *value && !(recount && ty.refers) {
            return;
        }
        let (shape, frozen) = (self.metatables.of(stack, self, ty), root.table.is_frozen());
        stack.push_raw(root.table);
        stack.freeze(-1, false);
        for (at, (field, value)) in ty.fields().iter().zip(value.items()).enumerate() {
            if shown.items().get(at) != Some(value) || (recount && field.ty.refers) {
                stack.push_raw(shape.keys[at]);
                self.push(stack, state, Some(&field.ty), value, frozen);
                stack.set(-3);
            }
        }
        stack.freeze(-1, frozen);
        stack.pop(1);
        drop(shown);
        root.shown.replace(value.clone());
    }
}
