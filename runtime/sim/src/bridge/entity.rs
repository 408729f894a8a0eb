//! Entities as Lua has them: one handle for each, with the tables of its behaviour.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::rc::Rc;
use std::sync::Arc;

use kumpu_pack::Problem;
use mlua::{FromLua, Lua, Table, ffi};
use rustc_hash::FxHashMap;

use super::stack::{Pinned, Stack, peek, with_stack};
use super::{Bridge, Fault, Spot};
use crate::{Behaviour, EntityId, Shared, State, fail};

/// Luau's tag for our handles. mlua's own userdata has none.
pub const TAG: c_int = 7;

/// Lives in Luau's memory, and needs no drop.
pub struct Handle {
    pub id: EntityId,
    /// Where in the list of entities it was last found.
    hint: Cell<u32>,
    pub(super) bridge: *const Bridge,
    /// `self.state` and `self.props`, each with the era that it was written in.
    tables: [Cell<Option<(Pinned, u32)>>; 2],
    /// Whether a script has had `self.state` since it was last read back.
    lent: Cell<bool>,
}

#[derive(Default)]
pub struct Handles {
    pinned: RefCell<FxHashMap<EntityId, (Pinned, *const Handle)>>,
    /// Rises whenever the state changes under Lua.
    era: Cell<u32>,
    lent: RefCell<Vec<*const Handle>>,
    /// `game.entities`, the ids in it, and the census when they were last checked.
    list: RefCell<Option<(Pinned, Vec<EntityId>, u64)>>,
}

impl FromLua for EntityId {
    fn from_lua(value: mlua::Value, lua: &Lua) -> mlua::Result<Self> {
        let id = peek(lua, &value, |stack| Some(stack.handle(-1)?.id));
        id.map_or_else(|| fail("expected an entity"), Ok)
    }
}

impl Handle {
    #[inline]
    pub(super) fn find(&self, state: &State) -> Option<usize> {
        let hint = self.hint.get() as usize;
        if state.entities.as_slice().get(hint).is_some_and(|entity| entity.id == self.id) {
            return Some(hint);
        }
        state.entities.position(self.id).inspect(|&at| self.hint.set(at as u32))
    }

    pub(super) fn state_table(&self) -> Option<Pinned> {
        self.tables[0].get().filter(|_| self.lent.get()).map(|(table, _)| table)
    }

    fn drop_tables(&self, stack: Stack) {
        self.lent.set(false);
        self.tables.iter().filter_map(Cell::take).for_each(|(table, _)| stack.unpin(table));
    }
}

impl Handles {
    pub fn get(&self, id: EntityId) -> Option<&Handle> {
        // SAFETY: a handle is pinned for as long as it is in the map.
        self.pinned.borrow().get(&id).map(|&(_, handle)| unsafe { &*handle })
    }

    /// Forgets the tables that were written from the state, and the handles of what is gone.
    pub fn outdate(&self, stack: Stack, state: &State, recount: bool) {
        self.era.set(self.era.get().wrapping_add(1));
        // SAFETY: `release` takes a handle out of `lent` before it unpins it.
        self.lent.take().into_iter().for_each(|handle| unsafe { &*handle }.lent.set(false));
        if recount {
            let gone = |id: &&EntityId| state.entities.get_named(**id).is_none();
            let gone: Vec<_> = self.pinned.borrow().keys().filter(gone).copied().collect();
            self.release(stack, &gone);
            self.list.take().into_iter().for_each(|(list, ..)| stack.unpin(list));
        }
    }

    fn release(&self, stack: Stack, ids: &[EntityId]) {
        ids.iter().filter_map(|&id| self.get(id)).for_each(|handle| handle.drop_tables(stack));
        // SAFETY: all are still pinned.
        self.lent.borrow_mut().retain(|&handle| unsafe { &*handle }.lent.get());
        let mut pinned = self.pinned.borrow_mut();
        ids.iter().filter_map(|id| pinned.remove(id)).for_each(|(handle, _)| stack.unpin(handle));
    }
}

impl Bridge {
    pub(super) fn push_entity(&self, stack: Stack, id: EntityId) {
        stack.reserve();
        if let Some(&(pinned, _)) = self.entities.pinned.borrow().get(&id) {
            return stack.push_pinned(pinned);
        }
        let (hint, tables, lent) = Default::default();
        // SAFETY: Luau gives memory of this size, aligned for a pointer.
        let handle = unsafe {
            let memory =
                ffi::lua_newuserdatataggedwithmetatable(stack.raw(), size_of::<Handle>(), TAG);
            memory.cast::<Handle>().write(Handle { id, hint, bridge: self, tables, lent });
            memory.cast::<Handle>().cast_const()
        };
        stack.push_copy(-1);
        let pinned = stack.pin();
        self.entities.pinned.borrow_mut().insert(id, (pinned, handle));
    }

    /// `game.entities`. It grows by what was spawned since it was last asked for.
    pub fn entity_list(&self, lua: &Lua) -> mlua::Result<Table> {
        with_stack(lua, (), |stack| {
            self.read(|state| {
                let mut list = self.entities.list.borrow_mut();
                let (table, ids, census) = list.get_or_insert_with(|| {
                    stack.new_table(state.entities.len(), 0);
                    (stack.pin(), Vec::new(), !state.entities.census())
                });
                stack.push_pinned(*table);
                if std::mem::replace(census, state.entities.census()) != *census {
                    stack.freeze(-1, false);
                    for entity in state.entities.iter().skip(ids.len()) {
                        self.push_entity(stack, entity.id);
                        ids.push(entity.id);
                        stack.set_index(-2, ids.len());
                    }
                    stack.freeze(-1, true);
                }
            });
        })
    }

    /// For entities that have left the state.
    pub fn release_entities(&self, lua: &Lua, gone: &[EntityId]) -> mlua::Result<()> {
        with_stack(lua, (), |stack| {
            self.entities.release(stack, gone);
            self.entities.list.take().into_iter().for_each(|(list, ..)| stack.unpin(list));
        })
    }

    /// For entities whose `state` or `props` changed under Lua.
    pub fn refresh_entities(&self, lua: &Lua, ids: &[EntityId]) -> mlua::Result<()> {
        with_stack(lua, (), |stack| {
            ids.iter()
                .filter_map(|&id| self.entities.get(id))
                .for_each(|handle| handle.drop_tables(stack));
        })
    }

    pub(super) fn settle_entities(&self, stack: Stack, shared: &Shared, faults: &mut Vec<Fault>) {
        let (mut lent, mut state) = (self.entities.lent.borrow_mut(), shared.borrow_mut());
        // Entities come a behaviour at a time, so its type and keys are looked up once.
        let mut kind: Option<(Arc<Behaviour>, Rc<[Pinned]>)> = None;
        for handle in lent.drain(..) {
            // SAFETY: `release` takes a handle out of `lent` before it unpins it.
            let handle = unsafe { &*handle };
            let found = handle.find(&state).zip(handle.state_table());
            handle.lent.set(false);
            let Some((at, table)) = found else { continue };
            let Some(script) = &mut state.entities.slot(at).script else { continue };
            let (behaviour, keys) = match &kind {
                Some(kind) if Arc::ptr_eq(&kind.0, &script.behaviour) => kind,
                _ => kind.insert((
                    script.behaviour.clone(),
                    self.metatables.keys(stack, self, &script.behaviour.state),
                )),
            };
            if super::read::settle_numbers(stack, &behaviour.state, keys, table, &mut script.state)
            {
                continue;
            }
            let mut fields = std::mem::take(&mut script.state);
            let mut blame = |field, message| {
                let problem = Problem::new(&*behaviour.path, message);
                faults.push(Fault { spot: Spot::Entity(handle.id, field), problem });
            };
            self.settle_record(stack, &state, &behaviour.state, table, &mut fields, &mut blame);
            state
                .entities
                .slot(at)
                .script
                .iter_mut()
                .for_each(|script| script.state = std::mem::take(&mut fields));
        }
    }

    /// Pushes `self.state` or `self.props`.
    #[inline]
    pub(super) fn lend(&self, stack: Stack, handle: &Handle, props: bool) {
        let (slot, era) = (&handle.tables[usize::from(props)], self.entities.era.get());
        match slot.get() {
            Some((table, written)) if written == era => stack.push_pinned(table),
            _ if self.write_table(stack, handle, props) => {}
            _ => return,
        }
        if !props && self.writable && !handle.lent.replace(true) {
            self.entities.lent.borrow_mut().push(handle);
        }
    }

    /// Always pushes a value, and says whether that is a table of this handle's own.
    #[cold]
    fn write_table(&self, stack: Stack, handle: &Handle, props: bool) -> bool {
        self.read(|state| {
            let entity = state.entities.get_named(handle.id);
            let Some((entity, script)) = entity.and_then(|e| Some((e, e.script.as_ref()?))) else {
                stack.push_nil();
                return false;
            };
            // A script may have kept a handle that we let go of. Only ours may hold tables.
            if !self.entities.get(handle.id).is_some_and(|ours| std::ptr::eq(ours, handle)) {
                self.push_entity(stack, handle.id);
                stack.handle(-1).into_iter().for_each(|ours| self.lend(stack, ours, props));
                return false;
            }
            let behaviour = &script.behaviour;
            let (ty, value) = if props {
                (&behaviour.props, &script.props)
            } else {
                (&behaviour.state, &script.state)
            };
            let value = self.share(state, ty, value, entity.traits.owner);
            self.push(stack, state, Some(ty), &value, props || !self.writable);
            stack.push_copy(-1);
            let before = handle.tables[usize::from(props)]
                .replace(Some((stack.pin(), self.entities.era.get())));
            before.into_iter().for_each(|(table, _)| stack.unpin(table));
            true
        })
    }
}
