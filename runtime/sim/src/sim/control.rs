//! `rules.control`: each player's turn in a tick.

use std::cell::Cell;
use std::rc::Rc;

use mlua::{Function, Lua};

use super::Sim;
use crate::PlayerId;
use crate::api::random::Stream;
use crate::vm::own_chunk;
use crate::world::World;

pub(super) struct Control {
    rule: Function,
    run_all: Function,
    enter: Function,
    /// The place in `game.players` of the last turn that began.
    reached: Rc<Cell<usize>>,
}

impl Control {
    pub fn new(lua: &Lua, world: &Rc<World>, rule: Function) -> mlua::Result<Self> {
        let reached = Rc::new(Cell::new(0));
        let (world, turn) = (world.clone(), reached.clone());
        let enter = lua.create_function(move |_, at: usize| {
            let state = world.state.borrow();
            let id = state.players[at - 1].who.id;
            turn.set(at);
            world.actor.set(Some(id));
            world.dice.turn_to(&state, Stream::Control(id));
            Ok(())
        })?;
        Ok(Self { rule, run_all: own_chunk(lua, include_str!("control.lua"))?, enter, reached })
    }
}

impl Sim {
    /// By seat, for `only` these players or for all.
    pub(super) fn control(&self, only: Option<&[PlayerId]>) {
        let Some(Control { rule, run_all, enter, reached }) = &self.rules.control else { return };
        let world = &self.world;
        let turns: Vec<_> = match (&world.state.borrow().players, only) {
            (players, None) => vec![(1, players.len())],
            (players, Some(only)) => {
                let own = players.iter().zip(1..).filter(|(it, _)| only.contains(&it.who.id));
                own.map(|(_, at)| (at, at)).collect()
            }
        };
        for (mut first, last) in turns {
            // An error ends one player's turn, and the rest still have theirs.
            while first <= last && !world.guard.is_off(rule) {
                reached.set(first);
                let rest =
                    || run_all.call::<()>((rule, enter, world.game(), first, last, world.dt));
                world.dice.apart(|| world.guard.handle(self.vm.lua(), rule, rest));
                first = reached.get() + 1;
            }
        }
        world.actor.set(None);
    }
}
