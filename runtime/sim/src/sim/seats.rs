//! The opening of a tick: a start or restart, and players who join and leave.

use std::sync::Arc;

use super::{RULES, Sim, TickInput};
use crate::{Player, PlayerId};

impl Sim {
    /// Starts, joins and leaves.
    pub(super) fn seat(&self, input: &TickInput) -> mlua::Result<()> {
        let (world, lua) = (&self.world, self.vm.lua());
        let restart = world.ledger.borrow_mut().restart.take();
        let mut joined = self.take_input(input);
        if let Some(scene) = restart {
            self.clear()?;
            joined = world.state.borrow().players.iter().map(|player| player.who.id).collect();
            if let Err(failure) =
                self.vm.guard.attempt(lua, || world.change_level(lua, scene.as_deref()))
            {
                self.vm.report(failure.at((scene.as_deref().unwrap_or(RULES).into(), None)));
            }
            self.call(&self.rules.start, ());
        }
        world.bridge.show_roster(lua)?;
        for id in joined {
            self.call(&self.rules.join, self.player(id)?);
        }
        for &id in &input.leaves {
            let Some(player) = self.player(id)? else { continue };
            self.call(&self.rules.leave, player);
            let owned = |entity: &&crate::Entity| entity.traits.owner == Some(id);
            let owned: Vec<_> =
                world.state.borrow().entities.iter().filter(owned).map(|e| e.id).collect();
            owned.into_iter().try_for_each(|entity| world.destroy(lua, entity))?;
            world.state.borrow_mut().players.retain(|player| player.who.id != id);
            world.bridge.show_roster(lua)?;
        }
        Ok(())
    }

    /// Returns the players who are new.
    fn take_input(&self, input: &TickInput) -> Vec<PlayerId> {
        let (mut state, mut joined) = (self.world.state.borrow_mut(), Vec::new());
        for who in &input.seated {
            let who = Arc::new(who.clone());
            if let Some(player) = state.player_mut(who.id) {
                player.who = who;
                continue;
            }
            joined.push(who.id);
            self.world.bridge.tally.add(self.schema.player.default.weight());
            let (fields, input) =
                (self.schema.player.default.clone(), self.schema.input.default.clone());
            let at = state.players.partition_point(|player| player.who.seat <= who.seat);
            state.players.insert(at, Player { who, fields, input, spawned: 0, delay: 0.0 });
        }
        by_seat(&mut state.players, &input.delays, |player, delay| player.delay = *delay);
        by_seat(&mut state.players, &input.inputs, |player, input| player.input.clone_from(input));
        joined
    }

    /// Empties the match. No `destroy` handler runs, since nothing is left for it to act on.
    fn clear(&self) -> mlua::Result<()> {
        let (world, lua) = (&self.world, self.vm.lua());
        world.bridge.show_roster(lua)?;
        world.bridge.settle(lua, false)?;
        let all: Vec<_> = world.state.borrow().entities.iter().map(|entity| entity.id).collect();
        for id in all {
            world.condemn(id);
        }
        world.sweep(lua)?;
        let (mut state, mut ledger) = (world.state.borrow_mut(), world.ledger.borrow_mut());
        ledger.timers.clear();
        (ledger.attic, ledger.level) = Default::default();
        state.fields = self.schema.state.default.clone();
        state
            .players
            .iter_mut()
            .for_each(|player| player.fields = self.schema.player.default.clone());
        let _ = world.bridge.tally.reset(state.weight());
        drop((state, ledger));
        world.bridge.show(lua)
    }
}

/// Values come by seat as a rule, so each search goes on from where the last one ended.
fn by_seat<T>(players: &mut [Player], values: &[(PlayerId, T)], give: impl Fn(&mut Player, &T)) {
    let mut from = 0;
    for (id, value) in values {
        if let Some(at) = (from..players.len()).chain(0..from).find(|&at| players[at].who.id == *id)
        {
            give(&mut players[at], value);
            from = at + 1;
        }
    }
}
