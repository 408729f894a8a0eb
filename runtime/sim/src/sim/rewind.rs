//! Going back to a checkpoint: for an author, and to prove that a tick can be run again.

use kumpu_pack::{Hash, Problem};

use super::{Checkpoint, RULES, Sim, TickInput};
use crate::State;

impl Sim {
    /// Takes the match back to `checkpoint`, under the version that runs now. After an error it
    /// goes on as it was.
    pub fn rewind(&mut self, mut checkpoint: Checkpoint) -> Result<(), Problem> {
        let (now, then) = (self.world.state.borrow().clone(), &mut checkpoint.state);
        then.rewound = now.beat().0 - then.tick.0;
        // What was named in the time that is undone keeps its name, and nothing slides back.
        checkpoint.ledger.last_entity = self.world.ledger.borrow().last_entity;
        let saved = self.world.ledger.borrow().saved.rewound_to(&checkpoint.ledger.saved, now.time);
        checkpoint.ledger.saved = saved.map_err(|cause| Problem::new(RULES, cause))?;
        for player in &mut then.players {
            player.spawned = now.player(player.who.id).map_or(player.spawned, |now| now.spawned);
        }
        for at in 0..then.entities.len() {
            let entity = then.entities.slot(at);
            entity.jumps =
                now.entities.get(entity.id).map_or(entity.jumps, |now| now.jumps).wrapping_add(1);
        }
        Sim::new(self.version(), &self.options)?.restore(checkpoint.clone())?;
        self.restore(checkpoint)
    }

    /// Runs a tick, rolls it back and runs it again. If the two end differently, the game keeps
    /// something outside its declared state, and that is reported.
    pub fn step_twice(&mut self, input: &TickInput) {
        let before = self.checkpoint();
        self.step(input);
        let first = checksum(&self.world.state.borrow());
        let (events, chat) = (self.take_events(), self.take_chat());
        let guard = self.vm.guard.clone();
        let restored = guard.quietly(|| self.restore(before).map(|()| self.step(input)));
        (*self.world.events.borrow_mut(), *self.world.chat.borrow_mut()) = (events, chat);
        let differs = (checksum(&self.world.state.borrow()) != first).then(|| {
            let cause =
                "ended differently when it was run again. Is a value kept outside declared fields?";
            Problem::new(RULES, format!("tick {} {cause}", self.world.state.borrow().tick.0))
        });
        restored.err().or(differs).into_iter().for_each(|problem| self.vm.report(problem));
    }
}

fn checksum(state: &State) -> Hash {
    let entity = |e: &crate::Entity| {
        format!(
            "{:?}",
            (e.id, e.motion, e.grounded, &e.traits, e.script.as_ref().map(|script| &script.state))
        )
    };
    let entities: Vec<_> = state.entities.iter().map(entity).collect();
    Hash::of(format!("{:?}", (state.tick, &state.fields, &state.players, entities)).as_bytes())
}
