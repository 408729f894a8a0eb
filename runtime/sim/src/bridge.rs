//! Shows a state to Lua, and reads back what scripts wrote.
//!
//! Declared fields are plain tables, so all of Lua's table functions work on them. They are
//! compared with the state once a tick. Entities are handles that reach into the state, so one
//! that no script touches costs nothing.

mod access;
mod entity;
mod fields;
mod loose;
mod players;
mod raw;
mod read;
mod record;
mod settle;
mod stack;
mod stdlib;
mod tally;
mod trace;
mod write;

use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::rc::Rc;

use kumpu_pack::Problem;
pub use loose::loose;
use mlua::{Lua, MultiValue, Table};
use raw::RawTable;

use stack::{Pinned, Stack, with_stack};
pub(crate) use stdlib::MATHS;
pub(crate) use trace::Spot;

use crate::vm::Guard;
use crate::{EntityId, PlayerId, Shared, State, Type, Value};

pub(crate) struct Bridge {
    state: RefCell<Shared>,
    /// Rules see and write everything. An observer reads what its seat may see.
    writable: bool,
    me: Cell<Option<PlayerId>>,
    guard: Rc<Guard>,
    /// What `game` holds, behind its read-only front.
    game: Table,
    fields: RefCell<Option<Root>>,
    roster: players::Roster,
    player_methods: Table,
    saved_metatable: Table,
    entities: entity::Handles,
    metatables: record::Metatables,
    notes: RefCell<read::Notes>,
    pub tally: tally::Tally,
    /// The entities and players there were when references were last written.
    census: Cell<[u64; 2]>,
}

/// A table of declared fields, and the value that it held when we last looked, or nil if we have
/// let go of that.
pub(crate) struct Root {
    pinned: Pinned,
    table: RawTable,
    pub shown: RefCell<Value>,
}

impl Root {
    /// Pops the table.
    fn pin(stack: Stack) -> Self {
        let (pinned, table) = stack.pin_table();
        Self { pinned, table, shown: RefCell::default() }
    }
}

/// Makes a new VM fit for a bridge. It must come before any script loads.
pub(crate) fn prepare(lua: &Lua) -> mlua::Result<()> {
    raw::check_layout(lua)?;
    stdlib::install(lua)?;
    access::number_fields(lua)
}

/// A write that was undone.
pub(crate) struct Fault {
    pub spot: Spot,
    pub problem: Problem,
}

impl Bridge {
    pub fn new(lua: &Lua, state: Shared, writable: bool) -> mlua::Result<Rc<Self>> {
        let bridge = Rc::new(Self {
            state: RefCell::new(state),
            writable,
            me: Cell::new(None),
            guard: Guard::of(lua),
            game: lua.create_table()?,
            fields: RefCell::default(),
            roster: players::Roster::default(),
            player_methods: lua.create_table()?,
            saved_metatable: lua.create_table()?,
            entities: entity::Handles::default(),
            metatables: record::Metatables::default(),
            notes: RefCell::default(),
            tally: tally::Tally::default(),
            census: Cell::default(),
        });
        // Handles and metamethods point at the bridge, so the VM keeps it alive.
        lua.set_app_data(bridge.clone());
        Ok(bridge)
    }

    pub fn state(&self) -> Shared {
        self.state.borrow().clone()
    }

    pub fn read<R>(&self, look: impl FnOnce(&State) -> R) -> R {
        look(&self.state.borrow().borrow())
    }

    pub fn game(&self) -> &Table {
        &self.game
    }

    pub fn player_methods(&self) -> &Table {
        &self.player_methods
    }

    /// That of `game.saved` and of each `player.saved`, which also holds its `player`.
    pub fn saved_metatable(&self) -> &Table {
        &self.saved_metatable
    }

    pub fn watch(&self, state: &Shared, me: Option<PlayerId>) {
        *self.state.borrow_mut() = state.clone();
        self.me.set(me);
    }

    /// Makes Lua's tables hold what the state holds, dropping any write that was not read back.
    pub fn show(&self, lua: &Lua) -> mlua::Result<()> {
        self.show_roster(lua)?;
        with_stack(lua, &self.game, |stack| {
            self.read(|state| {
                let recount = self.recount(state);
                self.entities.outdate(stack, state, recount);

                let (ty, mut root) = (&state.schema.state, self.fields.borrow_mut());
                let root = root.get_or_insert_with(|| self.new_root(stack, ty, !self.writable));
                self.show_root(
                    stack,
                    state,
                    ty,
                    root,
                    &self.share(state, ty, &state.fields, None),
                    recount,
                );
                stack.push_raw(root.table);
                stack.set_field(-2, c"state");
                self.show_player_fields(stack, state, recount);
            });
            stack.pop(1);
        })
    }

    /// Whether entities or players have come or gone since Lua's tables last agreed with the state.
    fn recount(&self, state: &State) -> bool {
        let census = [state.entities.census(), self.roster.changes.get()];
        self.census.replace(census) != census
    }

    /// Reads back what scripts wrote. A bad write is undone.
    pub fn settle(&self, lua: &Lua, is_anything_gone: bool) -> mlua::Result<Vec<Fault>> {
        let (mut faults, shared) = (Vec::new(), self.state());
        with_stack::<()>(lua, (), |stack| {
            trace::before_settling();
            self.notes.borrow_mut().begin();
            self.recount(&shared.borrow());
            if let Some(root) = &*self.fields.borrow() {
                let (state, shown) = (shared.borrow(), &mut *root.shown.borrow_mut());
                let mut blame =
                    |at, message| faults.push(Fault::in_rules(Spot::Match(at), message));
                self.settle_record(
                    stack,
                    &state,
                    &state.schema.state,
                    root.table,
                    shown,
                    &mut blame,
                );
                drop(state);
                shared.borrow_mut().fields.clone_from(shown);
            }
            self.settle_players(stack, &shared, is_anything_gone, &mut faults);
            self.settle_entities(stack, &shared, is_anything_gone, &mut faults);
        })?;
        if is_anything_gone {
            self.tally.add(0);
        }
        self.tally.correct(|| shared.borrow().weight());
        Ok(faults)
    }

    fn share(&self, state: &State, ty: &Type, value: &Value, owner: Option<PlayerId>) -> Value {
        if self.writable || ty.is_public() {
            return value.clone();
        }
        ty.hide(value, state.viewer(self.me.get(), owner))
    }

    /// Values as arguments for a handler. With `types`, records get their names.
    pub fn to_lua(&self, lua: &Lua, values: &[Value], types: &[Type]) -> mlua::Result<MultiValue> {
        with_stack(lua, (), |stack| {
            self.read(|state| {
                for (at, value) in values.iter().enumerate() {
                    stack.reserve();
                    self.push(stack, state, types.get(at), value, false);
                }
            });
        })
    }

    pub fn one_to_lua(&self, lua: &Lua, value: &Value) -> mlua::Result<mlua::Value> {
        with_stack(lua, (), |stack| self.read(|state| self.push(stack, state, None, value, false)))
    }

    pub fn fields_to_lua(&self, lua: &Lua, fields: &[(&CStr, Value)]) -> mlua::Result<mlua::Value> {
        with_stack(lua, (), |stack| {
            stack.new_table(0, fields.len());
            for (name, value) in fields {
                self.read(|state| self.push(stack, state, None, value, false));
                stack.set_field(-2, name);
            }
        })
    }

    pub fn entities_to_lua(&self, lua: &Lua, ids: &[EntityId]) -> mlua::Result<Table> {
        with_stack(lua, (), |stack| {
            stack.new_table(ids.len(), 0);
            self.list_entities(stack, 0, ids.iter().copied());
        })
    }

    /// Makes a list of entities hold `ids`. Of the `length` that it had, `kept` are right already.
    pub fn amend_entities(
        &self,
        lua: &Lua,
        list: &Table,
        [kept, length]: [usize; 2],
        ids: &[EntityId],
    ) -> mlua::Result<()> {
        with_stack(lua, list, |stack| {
            self.list_entities(stack, kept, ids[kept..].iter().copied());
            for at in (ids.len()..length).rev() {
                stack.push_nil();
                stack.set_index(-2, at + 1);
            }
        })
    }

    /// A writable table of declared fields that is no part of the state: `game.memory`.
    pub fn keep(&self, lua: &Lua, ty: &Type, value: &Value) -> mlua::Result<(Root, Table)> {
        let mut kept = None;
        let table = with_stack(lua, (), |stack| {
            let root = kept.insert(self.new_root(stack, ty, false));
            self.read(|state| self.show_root(stack, state, ty, root, value, false));
            stack.push_raw(root.table);
        })?;
        Ok((kept.expect("made above"), table))
    }

    /// Reads back a table that [`Bridge::keep`] made, and says what was undone.
    pub fn settle_kept(&self, lua: &Lua, ty: &Type, root: &Root) -> mlua::Result<Vec<String>> {
        let (mut messages, shown) = (Vec::new(), &mut *root.shown.borrow_mut());
        self.notes.borrow_mut().begin();
        with_stack::<()>(lua, (), |stack| {
            let mut blame = |_, message| messages.push(message);
            self.read(|state| self.settle_record(stack, state, ty, root.table, shown, &mut blame));
        })?;
        self.tally.correct(|| shown.weight());
        Ok(messages)
    }

    fn new_root(&self, stack: Stack, ty: &Type, frozen: bool) -> Root {
        stack.new_table(0, ty.fields().len());
        self.metatables.apply(stack, self, ty);
        stack.freeze(-1, frozen);
        Root::pin(stack)
    }
}

impl Fault {
    fn in_rules(spot: Spot, message: String) -> Self {
        Self { spot, problem: Problem::new(crate::sim::RULES, message) }
    }
}
