//! Players as Lua has them: a table of declared fields, with the built-in ones behind it.

use std::cell::RefCell;
use std::sync::Arc;

use mlua::{FromLua, Lua};

use super::raw::Slot;
use super::settle::settle_flat;
use super::stack::{Pinned, Stack, peek, with_stack};
use super::{Bridge, Fault, Root, Spot};
use crate::{Player, PlayerId, Shared, State, Value, Who, fail};

pub struct Seated {
    pub fields: Root,
    built_ins: Pinned,
    /// The `who` and the input that `built_ins` shows.
    shown: RefCell<Option<(Arc<Who>, Value)>>,
}

impl FromLua for PlayerId {
    fn from_lua(value: mlua::Value, lua: &Lua) -> mlua::Result<Self> {
        let id =
            peek(lua, &value, |slot| if let Slot::Table(it) = slot { it.player() } else { None })?;
        id.map_or_else(|| fail("expected a player"), Ok)
    }
}

impl Bridge {
    pub(super) fn push_player(&self, stack: Stack, id: PlayerId) {
        match self.players.borrow().get(&id) {
            Some(seated) => stack.push_raw(seated.fields.table),
            None => stack.push_nil(),
        }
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
                let ids = || state.players.iter().map(|player| player.who.id);
                if !self
                    .roster
                    .borrow()
                    .as_ref()
                    .is_some_and(|roster| ids().eq(roster.iter().copied()))
                {
                    *self.roster.borrow_mut() = Some(ids().collect());
                    self.reseat(stack, state);
                }
                state.players.iter().for_each(|player| self.show_built_ins(stack, state, player));
                if !self.writable {
                    self.push_player(stack, self.me.get().unwrap_or_default());
                    stack.set_field(1, c"me");
                }
            });
            stack.pop(3);
        })
    }

    fn reseat(&self, stack: Stack, state: &State) {
        let mut before = self.players.take();
        let mut newcomers = Vec::new();
        stack.new_table(state.players.len(), 0);
        for (at, player) in state.players.iter().enumerate() {
            let seated = before.remove(&player.who.id).unwrap_or_else(|| {
                newcomers.push(player);
                self.seat(stack, state, player.who.id)
            });
            stack.push_raw(seated.fields.table);
            stack.set_index(-2, at + 1);
            self.players.borrow_mut().insert(player.who.id, seated);
        }
        stack.freeze(-1, true);
        stack.set_field(1, c"players");
        for gone in before.into_values() {
            stack.unpin(gone.fields.pinned);
            stack.unpin(gone.built_ins);
        }
        newcomers.into_iter().for_each(|player| self.show_fields_of(stack, state, player, false));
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
        stack.new_table(1, 2);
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
        Seated { fields, built_ins, shown: RefCell::default() }
    }

    fn show_built_ins(&self, stack: Stack, state: &State, player: &Player) {
        let (who, ty) = (&player.who, &state.schema.input);
        let input = if self.writable || self.me.get() == Some(who.id) {
            &player.input
        } else {
            &ty.default
        };
        let players = self.players.borrow();
        let Some(seated) = players.get(&who.id) else { return };
        let mut shown = seated.shown.borrow_mut();
        let new_who = shown.as_ref().is_none_or(|(shown, _)| shown != who);
        // What a reference leads to may have gone, though the input is the same.
        let is_same =
            |(_, shown): &(_, Value)| shown == input && !(ty.refers && *input != ty.default);
        if !new_who && shown.as_ref().is_some_and(is_same) {
            return;
        }
        match &mut *shown {
            Some((_, shown)) if !new_who => shown.clone_from(input),
            shown => *shown = Some((who.clone(), input.clone())),
        }
        stack.push_pinned(seated.built_ins);
        stack.freeze(-1, false);
        let set = |name, ty, value: &Value| {
            self.push(stack, state, ty, value, true);
            stack.set_field(-2, name);
        };
        set(c"input", Some(ty), input);
        if new_who {
            set(c"id", None, &Value::Number(who.id.0.into()));
            set(c"name", None, &who.name.as_str().into());
            set(c"seat", None, &Value::Number(who.seat.into()));
            set(c"is_host", None, &Value::Boolean(who.is_host));
            set(c"is_bot", None, &Value::Boolean(who.is_bot));
            set(c"connected", None, &Value::Boolean(who.connected));
        }
        stack.freeze(-1, true);
        stack.pop(1);
    }

    pub(super) fn show_player_fields(&self, stack: Stack, state: &State, recount: bool) {
        state.players.iter().for_each(|player| self.show_fields_of(stack, state, player, recount));
    }

    fn show_fields_of(&self, stack: Stack, state: &State, player: &Player, recount: bool) {
        let (ty, id) = (&state.schema.player, player.who.id);
        let value = self.share(state, ty, &player.fields, Some(id));
        if let Some(seated) = self.players.borrow().get(&id) {
            self.show_root(stack, state, ty, &seated.fields, &value, recount);
        }
    }

    pub(super) fn settle_players(
        &self,
        stack: Stack,
        shared: &Shared,
        is_anything_gone: bool,
        faults: &mut Vec<Fault>,
    ) {
        let (mut state, players) = (shared.borrow_mut(), self.players.borrow());
        let schema = state.schema.clone();
        let (ty, shape) = (&schema.player, self.metatables.of(stack, self, &schema.player));
        for at in 0..state.players.len() {
            let id = state.players[at].who.id;
            let Some(Seated { fields: Root { table, shown, .. }, .. }) = players.get(&id) else {
                continue;
            };
            let (fields, may_be_flat) =
                (&mut state.players[at].fields, !(is_anything_gone && ty.refers));
            let has_changed =
                may_be_flat.then(|| settle_flat(ty, &shape.keys, *table, fields)).flatten();
            if has_changed.is_none() {
                let mut blame =
                    |field, message| faults.push(Fault::in_rules(Spot::Player(id, field), message));
                let mut fields = std::mem::take(fields);
                self.settle_record(stack, &state, ty, *table, &mut fields, &mut blame);
                shown.borrow_mut().clone_from(&fields);
                state.players[at].fields = fields;
            }
            // With no second holder, the next change is made in place.
            if has_changed == Some(true) {
                shown.take();
            }
        }
    }
}
