//! Loading data under a version: reload, the trial before it, and a guest's rollback.

use std::rc::Rc;
use std::sync::Arc;

use kumpu_pack::{Problem, Version};
use rand_pcg::Pcg64;

use super::{RULES, Sim, TickInput};
use crate::bridge::Fault;
use crate::library::Library;
use crate::physics::Physics;
use crate::vm::compile;
use crate::world::Ledger;
use crate::{Entity, Output, State, fail};

/// A guest's own spawns take ids from here up, clear of the host's.
pub const PREDICTED_IDS: u32 = 0xFFF0_0000;

/// A match's data, whole and exact.
#[derive(Clone)]
pub struct Checkpoint {
    version: Arc<Version>,
    pub(super) state: State,
    physics: Physics,
    pub(super) ledger: Ledger,
    secret: Pcg64,
}

impl Sim {
    pub fn checkpoint(&self) -> Checkpoint {
        let world = &self.world;
        Checkpoint {
            version: self.version().clone(),
            state: world.state.borrow().clone(),
            physics: world.physics.borrow().clone(),
            ledger: world.ledger.borrow().clone(),
            secret: world.dice.secret.borrow().clone(),
        }
    }

    /// Goes on from `checkpoint`, which may be of another version. After an error the match is
    /// of no use.
    pub fn restore(&mut self, checkpoint: Checkpoint) -> Result<(), Problem> {
        let Checkpoint { version, mut state, physics, mut ledger, secret } = checkpoint;
        let (world, lua, schema) = (&self.world, self.vm.lua(), &self.schema);
        let old = std::mem::replace(&mut state.schema, schema.clone());
        state.fields = ledger.attic.migrate("match", &old.state, &state.fields, &schema.state);
        for player in &mut state.players {
            let path = format_args!("player {}", player.who.id.0);
            player.fields = ledger.attic.migrate(path, &old.player, &player.fields, &schema.player);
            player.input = schema.input.adopt(&old.input, &player.input);
        }
        let is_new = version.hash() != self.version().hash();
        ledger.reloaded |= is_new && ledger.restart.is_none();
        if version.manifest().tick_rate != self.version().manifest().tick_rate {
            state.origin = (state.tick, state.time);
        }
        (*world.state.borrow_mut(), *world.physics.borrow_mut()) = (state, physics);
        (*world.ledger.borrow_mut(), *world.dice.secret.borrow_mut()) = (ledger, secret);
        let migrate = || {
            world.migrate_behaviours(lua)?;
            world.bridge.tally.reset(world.state.borrow().weight()).or_else(fail)?;
            world.bridge.show(lua)?;
            if !is_new {
                return Ok(Vec::new());
            }
            world.migrate_scenes(lua, &Library::new(&version))?;
            // Handlers have run, and another checkpoint may be taken before any tick.
            world.settle(lua, world.sweep(lua)?)
        };
        let faults = self
            .vm
            .guard
            .attempt(lua, migrate)
            .map_err(|failure| failure.at((RULES.into(), None)))?;
        self.report(faults, None);
        Ok(())
    }

    /// This match under `version`, if that loads and passes a trial tick on a copy with no error
    /// that this version has not had. With no `trial` input, the match has not started.
    pub fn reload(
        &self,
        version: &Arc<Version>,
        trial: Option<&TickInput>,
    ) -> Result<Sim, Problem> {
        let mut sim = self.successor(version)?;
        let Some(input) = trial else { return Ok(sim) };
        let checkpoint = self.checkpoint();
        let mut copy = Sim::new(version, &self.options)?;
        copy.restore(checkpoint.clone())?;
        let mut faults = copy.run(input, None);
        let is_old = |problem: &Problem| sim.vm.guard.inherit(&self.vm.guard, problem);
        faults.retain(|fault| !is_old(&fault.problem));
        copy.report(faults, Some((&checkpoint, input)));
        for output in copy.take_output() {
            match output {
                Output::Error(problem) if !is_old(&problem) => return Err(problem),
                _ => {}
            }
        }
        sim.restore(checkpoint).map(|()| sim)
    }

    /// A new match under `version`, with these players. Ticks and entity ids count on.
    pub fn restart_under(&self, version: &Arc<Version>, seed: [u8; 32]) -> Result<Sim, Problem> {
        let mut sim = self.successor(version)?;
        let (old, schema) = (self.world.state.borrow(), sim.schema.clone());
        let (tick, time) = (old.tick, old.time);
        let mut state = State {
            tick,
            time,
            origin: (tick, time),
            rewound: old.rewound,
            players: old.players.clone(),
            ..State::new(&schema)
        };
        for player in &mut state.players {
            (player.fields, player.input) =
                (schema.player.default.clone(), schema.input.default.clone());
        }
        let Ledger { last_entity, saved, .. } = self.world.ledger.borrow().clone();
        *sim.world.ledger.borrow_mut() = Ledger { last_entity, saved, ..Ledger::default() };
        *sim.world.state.borrow_mut() = state;
        sim.start(seed);
        Ok(sim)
    }

    /// Loads the rules of `version`. Any script that it changes must at least compile, whether or
    /// not the match has needed it yet.
    fn successor(&self, version: &Arc<Version>) -> Result<Sim, Problem> {
        for (path, file) in version.files().iter().filter(|(path, _)| path.ends_with(".lua")) {
            if self.version().get(path).is_none_or(|before| before.hash != file.hash) {
                compile(version, path)?;
            }
        }
        Sim::new(version, &self.options)
    }

    /// Reports bad writes. With the data that the tick began from, each gets its line.
    pub(super) fn report(&self, faults: Vec<Fault>, tick: Option<(&Checkpoint, &TickInput)>) {
        let guard = &self.vm.guard;
        for Fault { spot, problem } in
            faults.into_iter().filter(|fault| guard.is_new(&fault.problem))
        {
            let place = tick.and_then(|(before, input)| {
                let mut again = Sim::new(self.version(), &self.options).ok()?;
                again.restore(before.clone()).ok()?;
                let (bridge, lua) = (Rc::clone(&again.world.bridge), again.vm.lua().clone());
                bridge.trace(&lua, spot, || drop(again.run(input, None)))
            });
            guard.report(match place {
                Some((file, line)) => Problem::new(file, &problem.message).at(line),
                None => problem.clone(),
            });
            guard.silence(&problem);
        }
    }

    /// Takes the host's word for the state, in order to predict from it. Dynamic bodies take part
    /// only where they are `simulated`.
    pub fn roll_back(&mut self, mut state: State, simulated: impl Fn(&Entity) -> bool) {
        let world = &self.world;
        state.entities.link_all();
        let dynamic = |entity: &Entity| entity.kind() == Some(kumpu_level::BodyKind::Dynamic);
        world.physics.borrow_mut().fit_all(
            &state.entities,
            |entity| !dynamic(entity) || simulated(entity),
            true,
        );
        *world.ledger.borrow_mut() = Ledger { last_entity: PREDICTED_IDS, ..Ledger::default() };
        *world.state.borrow_mut() = state;
        world.fit_gravity();
        world.relist_behaviours();
        world.bridge.tally.add(0);
        if let Err(error) = world.bridge.show(self.vm.lua()) {
            self.vm.report(crate::vm::problem(&error, (RULES.into(), None)));
        }
    }
}
