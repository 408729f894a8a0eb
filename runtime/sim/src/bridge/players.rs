//! Players as Lua has them: a table of declared fields, with the built-in ones behind it.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::sync::Arc;

use mlua::{FromLua, Lua, ffi};
use rustc_hash::FxHashMap;

use super::raw::{Raw, RawTable};
use super::settle::settle_flat;
use super::stack::{Pinned, Stack, peek, with_stack};
use super::{Bridge, Fault, Root, Spot};
use crate::{Player, PlayerId, Shared, State, Value, Who, fail};

#[derive(Default)]
pub struct Roster {
    /// As the state's players were at the last [`Bridge::show_roster`].
    seats: RefCell<Option<Vec<Seated>>>,
    tables: RefCell<FxHashMap<PlayerId, RawTable>>,
    /// How many times players have come or gone.
    pub changes: Cell<u64>,
}

struct Seated {
    id: PlayerId,
    fields: Root,
    built_ins: Pinned,
    /// What `built_ins` shows.
    who: Option<Arc<Who>>,
    input: Option<Root>,
}

impl Roster {
    pub fn table(&self, id: PlayerId) -> Option<RawTable> {
        self.tables.borrow().get(&id).copied()
    }
}

impl Seated {
    /// As a rule it need not look into `who`, which is one more miss of the cache.
    fn is(&self, player: &Player) -> bool {
        self.who.as_ref().is_some_and(|who| Arc::ptr_eq(who, &player.who))
            || self.id == player.who.id
    }
}

impl FromLua for PlayerId {
    fn from_lua(value: mlua::Value, lua: &Lua) -> mlua::Result<Self> {
        let id = peek(lua, &value, |slot| slot.player())?;
        id.map_or_else(|| fail("expected a player"), Ok)
    }
}

impl Bridge {
    /// Nil for one who is not there.
    pub(super) fn player(&self, id: PlayerId) -> Raw {
        self.roster.table(id).map_or(Raw::NIL, Raw::from)
    }

    /// Brings the clock, `game.players` and the built-in fields up to date. It leaves alone what
    /// scripts have written, so it may be called in the middle of a tick.
    pub fn show_roster(&self, lua: &Lua) -> mlua::Result<()> {
        with_stack(lua, (&self.game, &self.player_methods, &self.saved_metatable), |stack| {
            self.read(|state| {
                stack.push_number(state.tick.0 as f64);
                stack.set_field(1, c"tick");
                stack.push_number(state.time);
                stack.set_field(1, c"time");
                let (mut seats, players) = (self.roster.seats.borrow_mut(), &state.players);
                let is_same = |seats: &&mut Vec<Seated>| {
                    seats.len() == players.len() && seats.iter().zip(players).all(|(a, b)| a.is(b))
                };
                let seats = match seats.as_mut().filter(is_same) {
                    Some(seats) => seats,
                    None => {
                        let before = seats.take().unwrap_or_default();
                        seats.insert(self.reseat(stack, state, before))
                    }
                };
                for (seated, player) in seats.iter_mut().zip(players) {
                    self.show_who(stack, seated, &player.who);
                    self.show_input(stack, state, seated, &player.input);
                }
                if !self.writable {
                    stack.push_raw(self.me.get().map_or(Raw::NIL, |me| self.player(me)));
                    stack.set_field(1, c"me");
                }
            });
            stack.pop(3);
        })
    }

    fn reseat(&self, stack: Stack, state: &State, before: Vec<Seated>) -> Vec<Seated> {
        let mut before: FxHashMap<_, _> = before.into_iter().map(|it| (it.id, it)).collect();
        let mut seats = Vec::with_capacity(state.players.len());
        stack.new_table(state.players.len(), 0);
        for id in state.players.iter().map(|player| player.who.id) {
            let seated = before.remove(&id).unwrap_or_else(|| self.seat(stack, state, id));
            stack.push_raw(seated.fields.table);
            stack.set_index(-2, seats.len() + 1);
            seats.push(seated);
        }
        stack.freeze(-1, true);
        stack.set_field(1, c"players");
        self.roster.tables.replace(seats.iter().map(|it| (it.id, it.fields.table)).collect());
        self.roster.changes.update(|count| count + 1);
        for Seated { fields, built_ins, input, .. } in before.into_values() {
            let pins =
                input.map(|input| input.pinned).into_iter().chain([fields.pinned, built_ins]);
            pins.for_each(|pinned| stack.unpin(pinned));
        }
        for (seated, player) in seats.iter().zip(&state.players).filter(|(it, _)| it.who.is_none())
        {
            self.show_fields_of(stack, state, seated, player, false);
        }
        seats
    }

    /// The table of methods is at index 2 of the stack, and the metatable of `saved` at 3.
    fn seat(&self, stack: Stack, state: &State, id: PlayerId) -> Seated {
        let ty = &state.schema.player;
        stack.new_table(0, 8);
        let mut cursor = 0;
        while stack.next(2, &mut cursor) {
            stack.set(-3);
        }
        self.metatables.apply(stack, self, ty);
        let built_ins = stack.pin();

        stack.new_table(0, ty.fields().len());
        stack.new_table(1, 3);
        stack.push_function(describe, 0);
        stack.set_field(-2, c"__tostring");
        stack.push_pointer(std::ptr::without_provenance(id.0 as usize));
        stack.set_index(-2, 1);
        stack.push_pinned(built_ins);
        stack.set_field(-2, c"__index");
        stack.push_raw(self.metatables.of(stack, self, ty).metatable);
        stack.get_field(-1, c"__newindex");
        stack.set_field(-3, c"__newindex");
        stack.pop(1);
        stack.freeze(-1, true);
        stack.set_metatable();
        stack.freeze(-1, !self.writable);
        let fields = Root::pin(stack);
        if self.writable {
            stack.push_pinned(built_ins);
            stack.new_table(0, 1);
            stack.push_raw(fields.table);
            stack.set_field(-2, c"player");
            stack.push_copy(3);
            stack.set_metatable();
            stack.freeze(-1, true);
            stack.set_field(-2, c"saved");
            stack.pop(1);
        }
        Seated { id, fields, built_ins, who: None, input: None }
    }

    fn show_who(&self, stack: Stack, seated: &mut Seated, who: &Arc<Who>) {
        if seated.who.as_ref().is_some_and(|shown| Arc::ptr_eq(shown, who)) {
            return;
        }
        let values: [(_, Raw); 5] = [
            (c"id", f64::from(who.id.0).into()),
            (c"seat", f64::from(who.seat).into()),
            (c"is_host", who.is_host.into()),
            (c"is_bot", who.is_bot.into()),
            (c"connected", who.connected.into()),
        ];
        if seated.who.replace(who.clone()).as_ref() != Some(who) {
            amend(stack, seated.built_ins, || {
                stack.push_text(&who.name);
                stack.set_field(-2, c"name");
                for (name, value) in values {
                    stack.push_raw(value);
                    stack.set_field(-2, name);
                }
            });
        }
    }

    fn show_input(&self, stack: Stack, state: &State, seated: &mut Seated, input: &Value) {
        let ty = &state.schema.input;
        let input =
            if self.writable || self.me.get() == Some(seated.id) { input } else { &ty.default };
        // The rules' table is filled again, and so leaves no garbage. A view or a bot may have kept
        // its own, to compare the next one with.
        let is_kept = |root: &mut Root| !self.writable && *root.shown.borrow() != *input;
        seated.input.take_if(is_kept).into_iter().for_each(|old| stack.unpin(old.pinned));
        let root = seated.input.get_or_insert_with(|| {
            let root = self.new_root(stack, ty, true);
            amend(stack, seated.built_ins, || {
                stack.push_raw(root.table);
                stack.set_field(-2, c"input");
            });
            root
        });
        // What a reference leads to may have gone, though the input is the same.
        self.show_root(stack, state, ty, root, input, ty.refers && *input != ty.default);
    }

    pub(super) fn show_player_fields(&self, stack: Stack, state: &State, recount: bool) {
        for (seated, player) in self.roster.seats.borrow().iter().flatten().zip(&state.players) {
            self.show_fields_of(stack, state, seated, player, recount);
        }
    }

    fn show_fields_of(
        &self,
        stack: Stack,
        state: &State,
        seated: &Seated,
        player: &Player,
        recount: bool,
    ) {
        let ty = &state.schema.player;
        let value = self.share(state, ty, &player.fields, Some(seated.id));
        self.show_root(stack, state, ty, &seated.fields, &value, recount);
    }

    /// No player may have come or gone since [`Bridge::show_roster`].
    pub(super) fn settle_players(
        &self,
        stack: Stack,
        shared: &Shared,
        is_anything_gone: bool,
        faults: &mut Vec<Fault>,
    ) {
        let (state, seats) = (&mut *shared.borrow_mut(), self.roster.seats.borrow());
        let schema = state.schema.clone();
        let (ty, shape) = (&schema.player, self.metatables.of(stack, self, &schema.player));
        let may_be_flat = !(is_anything_gone && ty.refers);
        for (at, seated) in seats.iter().flatten().enumerate() {
            let Some(player) = state.players.get_mut(at).filter(|it| seated.is(it)) else {
                continue;
            };
            let (Root { table, shown, .. }, fields) = (&seated.fields, &mut player.fields);
            match may_be_flat.then(|| settle_flat(ty, &shape, *table, fields)).flatten() {
                Some(false) => {}
                // With no second holder, the next change is made in place.
                Some(true) => drop(shown.take()),
                None => {
                    let mut blame = |field, message| {
                        faults.push(Fault::in_rules(Spot::Player(seated.id, field), message))
                    };
                    let mut fields = std::mem::take(fields);
                    self.settle_record(stack, state, ty, *table, &mut fields, &mut blame);
                    shown.borrow_mut().clone_from(&fields);
                    state.players[at].fields = fields;
                }
            }
        }
    }
}

/// Has `write` change a read-only table, which is on top while it runs.
fn amend(stack: Stack, table: Pinned, write: impl FnOnce()) {
    stack.push_pinned(table);
    stack.freeze(-1, false);
    write();
    stack.freeze(-1, true);
    stack.pop(1);
}

unsafe extern "C-unwind" fn describe(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau calls this as a metamethod.
    let stack = unsafe { Stack::new(state) };
    let Some(id) = stack.slot(1).player() else { stack.raise("expected a player") };
    stack.push_text(&format!("player {}", id.0));
    1
}
