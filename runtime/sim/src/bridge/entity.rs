//! Entities as Lua has them: one handle for each, with the tables of its behaviour.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use kumpu_pack::Problem;
use mlua::{FromLua, Lua, Table, ffi};
use rustc_hash::FxHashMap;

use super::raw::{RawTable, Slot, set_tag};
use super::record::Shape;
use super::settle::settle_flat;
use super::stack::{Pinned, Stack, peek, with_stack};
use super::{Bridge, Fault, Spot};
use crate::{Behaviour, Entity, EntityId, Shared, State, fail};

/// Luau's tags for our handles. mlua's own userdata has none. The two low bits say which of its
/// tables a handle has, so that Luau can fetch those with no call frame.
pub const TAGS: RangeInclusive<c_int> = 8..=11;
/// Places in [`Handle::tables`].
pub const STATE: usize = 0;
pub const PROPS: usize = 1;

/// Lives in Luau's memory, and needs no drop.
pub struct Handle {
    pub id: EntityId,
    /// Where in the list of entities it was last found.
    hint: Cell<u32>,
    bridge: *const Bridge,
    /// `self.state` and `self.props`, and what keeps each alive while it is there.
    tables: [Cell<Option<RawTable>>; 2],
    pins: [Cell<Pinned>; 2],
    /// Whether a script has had `self.state` since it was last read back.
    lent: Cell<bool>,
}

#[derive(Default)]
pub struct Handles {
    pinned: RefCell<FxHashMap<EntityId, (Pinned, *const Handle)>>,
    /// Those that have been given a table. Some may have gone since.
    furnished: RefCell<Vec<EntityId>>,
    lent: RefCell<Vec<*const Handle>>,
    /// `game.entities`, its length, and the census when it was last checked.
    list: Cell<Option<(Pinned, usize, u64)>>,
}

impl FromLua for EntityId {
    fn from_lua(value: mlua::Value, lua: &Lua) -> mlua::Result<Self> {
        peek(lua, &value, |slot| match slot {
            Slot::Entity(handle) => Ok(handle.id),
            _ => fail("expected an entity"),
        })?
    }
}

impl Handle {
    #[inline(always)]
    pub(super) fn bridge(&self) -> &Bridge {
        // SAFETY: the VM keeps the bridge alive.
        unsafe { &*self.bridge }
    }

    #[inline(always)]
    pub(super) fn find(&self, state: &State) -> Option<usize> {
        let hint = self.hint.get() as usize;
        if state.entities.as_slice().get(hint).is_some_and(|entity| entity.id == self.id) {
            return Some(hint);
        }
        self.search(state)
    }

    #[cold]
    fn search(&self, state: &State) -> Option<usize> {
        state.entities.position(self.id).inspect(|&at| self.hint.set(at as u32))
    }

    /// It also finds one that only an event names.
    #[inline(always)]
    pub(super) fn entity<'a>(&self, state: &'a State) -> Option<&'a Entity> {
        let listed = self.find(state).and_then(|at| state.entities.as_slice().get(at));
        listed.or_else(|| state.entities.get_named(self.id))
    }

    pub(super) fn state_table(&self) -> Option<RawTable> {
        self.tables[STATE].get().filter(|_| self.lent.get())
    }

    /// `self.state` or `self.props`, if it has been made.
    #[inline(always)]
    pub(super) fn lend(&self, which: usize) -> Option<RawTable> {
        if which == STATE && !self.lent.get() && self.bridge().writable {
            self.lent.set(true);
            self.bridge().entities.lent.borrow_mut().push(self);
        }
        self.tables[which].get()
    }
}

impl Handles {
    pub fn get(&self, id: EntityId) -> Option<&Handle> {
        // SAFETY: a handle is pinned for as long as it is in the map.
        self.pinned.borrow().get(&id).map(|&(_, handle)| unsafe { &*handle })
    }

    fn set_table(
        &self,
        stack: Stack,
        id: EntityId,
        which: usize,
        table: Option<(Pinned, RawTable)>,
    ) {
        let Some(&(_, pointer)) = self.pinned.borrow().get(&id) else { return };
        // SAFETY: as in `get`.
        let handle = unsafe { &*pointer };
        let old = handle.pins[which].replace(table.map(|(pinned, _)| pinned).unwrap_or_default());
        if handle.tables[which].replace(table.map(|(_, table)| table)).is_some() {
            stack.unpin(old);
        }
        let has = |which: usize| c_int::from(handle.tables[which].get().is_some()) << which;
        set_tag(pointer, TAGS.start() | has(STATE) | has(PROPS));
    }

    fn drop_tables(&self, stack: Stack, ids: &[EntityId]) {
        let mut was_lent = false;
        for &id in ids {
            was_lent |= self.get(id).is_some_and(|handle| handle.lent.take());
            [STATE, PROPS].into_iter().for_each(|which| self.set_table(stack, id, which, None));
        }
        if was_lent {
            // SAFETY: a handle leaves `lent` here, before it is unpinned.
            self.lent.borrow_mut().retain(|&handle| unsafe { &*handle }.lent.get());
        }
    }

    /// Forgets the tables that were written from the state, and the handles of what is gone.
    pub fn outdate(&self, stack: Stack, state: &State, recount: bool) {
        self.drop_tables(stack, &self.furnished.take());
        if recount {
            let gone = |id: &&EntityId| state.entities.get_named(**id).is_none();
            let gone: Vec<_> = self.pinned.borrow().keys().filter(gone).copied().collect();
            self.release(stack, &gone);
        }
    }

    fn release(&self, stack: Stack, ids: &[EntityId]) {
        self.drop_tables(stack, ids);
        self.list.take().into_iter().for_each(|(list, ..)| stack.unpin(list));
        let (mut pinned, mut furnished) = (self.pinned.borrow_mut(), self.furnished.borrow_mut());
        ids.iter().filter_map(|id| pinned.remove(id)).for_each(|(handle, _)| stack.unpin(handle));
        if furnished.len() > 4 * pinned.len() {
            *furnished = pinned.keys().copied().collect();
        }
    }
}

impl Bridge {
    pub(super) fn push_entity(&self, stack: Stack, id: EntityId) {
        stack.reserve();
        if let Some(&(pinned, _)) = self.entities.pinned.borrow().get(&id) {
            return stack.push_pinned(pinned);
        }
        let (hint, tables, pins, lent) = Default::default();
        // SAFETY: Luau gives memory of this size, aligned for a pointer.
        let handle = unsafe {
            let (size, tag) = (size_of::<Handle>(), *TAGS.start());
            let memory = ffi::lua_newuserdatataggedwithmetatable(stack.raw(), size, tag);
            memory.cast::<Handle>().write(Handle { id, hint, bridge: self, tables, pins, lent });
            memory.cast::<Handle>().cast_const()
        };
        stack.push_copy(-1);
        let pinned = stack.pin();
        self.entities.pinned.borrow_mut().insert(id, (pinned, handle));
    }

    /// Puts entities in the list on top of the stack, after its first `kept`.
    pub(super) fn list_entities(
        &self,
        stack: Stack,
        kept: usize,
        ids: impl Iterator<Item = EntityId>,
    ) {
        for (id, at) in ids.zip(kept + 1..) {
            self.push_entity(stack, id);
            stack.set_index(-2, at);
        }
    }

    /// `game.entities`. It grows by what was spawned since it was last asked for.
    pub fn entity_list(&self, lua: &Lua) -> mlua::Result<Table> {
        with_stack(lua, (), |stack| {
            self.read(|state| {
                let (entities, list) = (&state.entities, &self.entities.list);
                let (table, length, census) = list.get().unwrap_or_else(|| {
                    stack.new_table(entities.len(), 0);
                    (stack.pin(), 0, !entities.census())
                });
                list.set(Some((table, length, census)));
                stack.push_pinned(table);
                if census != entities.census() {
                    stack.freeze(-1, false);
                    self.list_entities(stack, length, entities.iter().skip(length).map(|it| it.id));
                    stack.freeze(-1, true);
                    list.set(Some((table, entities.len(), entities.census())));
                }
            });
        })
    }

    /// For entities that have left the state.
    pub fn release_entities(&self, lua: &Lua, gone: &[EntityId]) -> mlua::Result<()> {
        with_stack(lua, (), |stack| self.entities.release(stack, gone))
    }

    /// For entities whose `state` or `props` changed under Lua.
    pub fn refresh_entities(&self, lua: &Lua, ids: &[EntityId]) -> mlua::Result<()> {
        with_stack(lua, (), |stack| self.entities.drop_tables(stack, ids))
    }

    #[inline(never)]
    pub(super) fn settle_entities(
        &self,
        stack: Stack,
        shared: &Shared,
        is_anything_gone: bool,
        faults: &mut Vec<Fault>,
    ) {
        let (lent, state) = (&mut *self.entities.lent.borrow_mut(), &mut *shared.borrow_mut());
        // Entities come a behaviour at a time, so its type and keys are looked up once.
        let mut kind: Option<(Arc<Behaviour>, Rc<Shape>)> = None;
        // The last to be lent are the likeliest to be in the cache still.
        while let Some(handle) = lent.pop() {
            // SAFETY: `drop_tables` takes a handle out of `lent` before it is unpinned.
            let handle = unsafe { &*handle };
            let found = handle.find(state).zip(handle.tables[STATE].get());
            handle.lent.set(false);
            let Some((at, table)) = found else { continue };
            let Some(script) = &mut state.entities.slot(at).script else { continue };
            let (behaviour, shape) = match &kind {
                Some(kind) if Arc::ptr_eq(&kind.0, &script.behaviour) => kind,
                _ => kind.insert((
                    script.behaviour.clone(),
                    self.metatables.of(stack, self, &script.behaviour.state),
                )),
            };
            let ty = &behaviour.state;
            if !(is_anything_gone && ty.refers)
                && settle_flat(ty, shape, table, &mut script.state).is_some()
            {
                continue;
            }
            let mut fields = std::mem::take(&mut script.state);
            let mut blame = |field, message| {
                let problem = Problem::new(&*behaviour.path, message);
                faults.push(Fault { spot: Spot::Entity(handle.id, field), problem });
            };
            self.settle_record(stack, state, ty, table, &mut fields, &mut blame);
            if let Some(script) = &mut state.entities.slot(at).script {
                script.state = fields;
            }
        }
    }

    /// Pushes `self.state` or `self.props`, which it makes if need be.
    pub(super) fn push_table_of(&self, stack: Stack, id: EntityId, which: usize) {
        self.read(|state| {
            let entity = state.entities.get_named(id);
            let Some((entity, script)) = entity.and_then(|e| Some((e, e.script.as_ref()?))) else {
                return stack.push_nil();
            };
            // A script may have kept a handle that we let go of. Only ours may hold tables.
            self.push_entity(stack, id);
            let lend = || self.entities.get(id)?.lend(which);
            if let Some(table) = lend() {
                return stack.push_raw(table);
            }
            let (ty, value) = match which {
                PROPS => (&script.behaviour.props, &script.props),
                _ => (&script.behaviour.state, &script.state),
            };
            let value = self.share(state, ty, value, entity.traits.owner);
            self.push(stack, state, Some(ty), &value, which == PROPS || !self.writable);
            if matches!(stack.slot(-1), Slot::Table(_)) {
                stack.push_copy(-1);
                self.entities.set_table(stack, id, which, Some(stack.pin_table()));
                self.entities.furnished.borrow_mut().push(id);
                lend();
            }
        })
    }
}
