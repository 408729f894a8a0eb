//! What Lua costs: a behaviour on many entities, the API's calls, and large matches and games.

mod calls;
mod sizes;

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
pub use calls::calls;
use kumpu_pack::{NoScenes, RULES, Version};
use kumpu_sim::mlua::Function;
use kumpu_sim::{Output, Sim, TickInput, Vm};
pub use sizes::sizes;

use crate::support::{peer, percentile, thread_time};
use crate::table::figure;

const ENTITIES: usize = 10_000;

const BEHAVIOUR: &str = "
return { state = { age = 0 }, tick = function(game, self, dt)
  self.state.age += dt
  if self.position.y < 0 then
    local velocity = self.velocity
    self.velocity = vec(velocity.x, 5, velocity.z)
  end
end }";

const BARE: &str = "
local tick, all = require('ageing').tick, {}
for i = 1, COUNT do all[i] = { position = vec(i, i % 2 - 0.5, 0), velocity = vector.one, state = { age = 0 } } end
return function() for i = 1, #all do tick(nil, all[i], 1 / 60) end end";

/// Half of them are below the ground for the whole run, and have their velocity written.
const SPAWN: &str = "
return { start = function(game) for i = 1, COUNT do
  game:spawn({ behaviour = 'ageing', position = vec(i * 3, (i % 2 - 0.5) * 1000, 0), velocity = vector.one, BODY })
end end }";

/// A game with these rules, in which `COUNT` stands for `count`.
fn version(rules: &str, count: usize, more: &[(String, String)]) -> Result<Arc<Version>> {
    let rules = rules.replace("COUNT", &count.to_string());
    let manifest = "name = 'Bench'\nmax_players = 4096";
    let files = [("game.toml", manifest), (RULES, &rules), ("scripts/ageing.lua", BEHAVIOUR)];
    let files = files.into_iter().chain(more.iter().map(|(path, text)| (&**path, &**text)));
    let files = files.map(|(path, text)| (path.into(), text.into()));
    Ok(Arc::new(Version::from_sources(files, &mut NoScenes)?))
}

fn started(version: &Arc<Version>, first: &TickInput) -> Result<Sim> {
    let mut sim = Sim::new(version, &Default::default())?;
    sim.start([1; 32]);
    sim.step(first);
    sim.take_times();
    ensure_sound(&mut sim).map(|()| sim)
}

fn ensure_sound(sim: &mut Sim) -> Result<()> {
    match sim.take_output().pop() {
        Some(Output::Error(problem)) => Err(anyhow!(problem)),
        _ => Ok(()),
    }
}

/// The processor time of each of `runs` runs, in nanoseconds.
fn times(runs: usize, mut work: impl FnMut()) -> Vec<f64> {
    let time = |_| {
        let began = thread_time();
        work();
        (thread_time() - began).as_nanos() as f64
    };
    (0..runs).map(time).collect()
}

/// The nanoseconds of each of `runs` ticks, less what the physics took.
fn script_times(
    sim: &mut Sim,
    runs: usize,
    mut input: impl FnMut(&mut Sim) -> TickInput,
) -> Result<Vec<f64>> {
    let mut all = Vec::new();
    for _ in 0..runs {
        let input = input(sim);
        sim.step(&input);
        sim.take_events();
        let scripts = sim.take_times().into_iter().filter(|(name, _)| name != "physics");
        all.push(scripts.map(|(_, time)| time.as_nanos() as f64).sum());
    }
    ensure_sound(sim).map(|()| all)
}

pub fn behaviours() -> Result<()> {
    let spawned = |body| {
        started(&version(&SPAWN.replace("BODY", body), ENTITIES, &[])?, &TickInput::default())
    };
    let each = |times: &mut [f64], percent| percentile(times, percent) / ENTITIES as f64;
    let (mut sim, vm) =
        (spawned("")?, Vm::new(&version(BARE, ENTITIES, &[])?, &Default::default())?);
    let tick: Function = vm.run(RULES)?.as_function().cloned().context("it returns a function")?;
    let (mut ours, mut bare) = (Vec::new(), Vec::new());
    // In turns, so that both meet the same machine.
    for _ in 0..10 {
        ours.extend(times(60, || sim.step(&TickInput::default())));
        bare.extend(times(60, || vm.call(&tick, ()).unwrap_or(())));
    }
    ensure_sound(&mut sim)?;
    ensure!(sim.state().borrow().entities.len() == ENTITIES);
    let mut sim = spawned("shape = 'sphere', gravity = 0")?;
    let mut bodies = script_times(&mut sim, 200, |_| TickInput::default())?;

    let what = "Scripts: a behaviour on 10,000 entities, the whole tick, for each";
    figure(what, each(&mut ours, 50), "ns").within("bare Luau tables", each(&mut bare, 50), 3.0);
    figure("The same, p99", each(&mut ours, 99), "ns").show();
    figure("The same on moving bodies, less the physics", each(&mut bodies, 50), "ns").show();
    let [godot] = peer(&["godot"], ["ns_per_entity"])?;
    figure(what, each(&mut ours, 50), "ns").beats("Godot", godot, 4.0);
    Ok(())
}
