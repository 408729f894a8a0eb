//! What Lua costs: a behaviour on many entities, and each of the main API calls.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use kumpu_pack::{NoScenes, RULES, Version};
use kumpu_sim::mlua::Function;
use kumpu_sim::{Output, Sim, TickInput, Vm};

use crate::support::{peer, percentile};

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

fn version(rules: &str) -> Result<Arc<Version>> {
    let files =
        [("game.toml", "name = 'Bench'"), (RULES, rules), ("scripts/ageing.lua", BEHAVIOUR)];
    Ok(Arc::new(Version::from_sources(
        files.map(|(path, text)| (path.into(), text.into())),
        &mut NoScenes,
    )?))
}

fn started(rules: &str) -> Result<Sim> {
    let mut sim = Sim::new(&version(rules)?, &Default::default())?;
    sim.start([1; 32]);
    sim.step(&TickInput::default());
    Ok(sim)
}

/// The median, in nanoseconds for each entity.
fn per_entity(mut tick: impl FnMut()) -> f64 {
    let time = |_| {
        let began = Instant::now();
        tick();
        began.elapsed().as_nanos() as f64 / ENTITIES as f64
    };
    percentile(&mut (0..400).map(time).collect::<Vec<_>>(), 50)
}

pub fn behaviours() -> Result<()> {
    let spawn = "return { start = function(game) for i = 1, COUNT do
      game:spawn({ behaviour = 'ageing', position = vec(i, i % 2 - 0.5, 0), velocity = vector.one })
    end end }";
    let mut sim = started(&spawn.replace("COUNT", &ENTITIES.to_string()))?;
    let ours = per_entity(|| sim.step(&TickInput::default()));
    ensure!(sim.take_output().is_empty() && sim.state().borrow().entities.len() == ENTITIES);

    let vm =
        Vm::new(&version(&BARE.replace("COUNT", &ENTITIES.to_string()))?, &Default::default())?;
    let tick: Function = vm.run(RULES)?.as_function().cloned().context("it returns a function")?;
    let bare = per_entity(|| vm.call(&tick, ()).unwrap_or(()));
    let [godot] = peer(&["godot"], ["ns_per_entity"])?;
    println!(
        "One small behaviour on 10,000 entities with no bodies: the whole tick, for each entity"
    );
    println!(
        "  {ours:.0} ns. Bare Luau tables {bare:.0} ns: {:.1}× as long (target within 3×)",
        ours / bare
    );
    println!("  Godot {godot:.0} ns: {:.1}× ours (target 4×)", godot / ours);
    Ok(())
}

/// `e` is an entity, and `at` a point 5 m above it.
const CALLS: [(&str, &str); 15] = [
    ("read position", "local _ = e.position"),
    ("write velocity", "e.velocity = vector.zero"),
    ("write position", "e.position = at - vec(0, 5, 0)"),
    ("read name", "local _ = e.name"),
    ("write color", "e.color = i % 2 == 0 and 'red' or 'blue'"),
    ("push", "e:push(vec(0, 0, (game.tick % 2 - 0.5) / 1000))"),
    ("find", "game:find('ball 7')"),
    ("tagged, 10 found", "game:tagged('few')"),
    ("raycast", "game:raycast(at, vec(0, -1, 0), 10)"),
    (
        "shapecast",
        "game:shapecast({ shape = 'sphere', size = vector.one, position = at }, vec(0, -1, 0), 10)",
    ),
    ("overlap", "game:overlap({ shape = 'box', size = vec(2, 12, 2), position = at })"),
    ("spawn and destroy", "game:spawn({ shape = 'sphere', position = at }):destroy()"),
    ("emit", "game:emit('ping', e, at)"),
    ("after and cancel", "game:cancel(game:after(1, 'tick'))"),
    ("write a list's item", "game.state.marks[i % COUNT + 1] = game.tick"),
];
const CALLS_A_TICK: usize = 1_000;

const CALLER: &str = "
local kumpu = require('kumpu')
return {
  state = { marks = kumpu.list(0) },
  start = function(game) for i = 0, COUNT - 1 do
    game:spawn({ shape = 'sphere', gravity = 0, position = vec(i % 100 * 3, 0, i // 100 * 3), name = 'ball ' .. i, tag = i < 10 and 'few' or '' })
    game.state.marks[i + 1] = 0
  end end,
  tick = function(game)
    local entities = game.entities
    for i = 1, 1000 do
      local k = i * 7 % COUNT
      local e, at = entities[k + 1], vec(k % 100 * 3, 5, k // 100 * 3)
      CALL
    end
  end,
}";

/// The rules' share of a tick in nanoseconds for each call, reading state back included.
fn time_call(call: &str, entities: usize) -> Result<f64> {
    let mut sim = started(&CALLER.replace("CALL", call).replace("COUNT", &entities.to_string()))?;
    let mut times = Vec::new();
    for _ in 0..50 {
        sim.step(&TickInput::default());
        sim.take_events();
        let rules = sim.take_times().into_iter().filter(|(name, _)| name == RULES);
        times.extend(rules.map(|(_, time)| time.as_nanos() as f64 / CALLS_A_TICK as f64));
    }
    match sim.take_output().pop() {
        Some(Output::Error(problem)) => Err(anyhow!(problem)),
        _ => Ok(percentile(&mut times, 50)),
    }
}

pub fn calls() -> Result<()> {
    let sizes = [10, ENTITIES];
    let empty = [time_call("", sizes[0])?, time_call("", sizes[1])?];
    println!("| Call, 1,000 a tick | Among 10 entities | Among 10,000 |\n|---|--:|--:|");
    for (name, call) in CALLS {
        let [few, many] =
            [0, 1].map(|at| time_call(call, sizes[at]).map(|time| (time - empty[at]).max(0.0)));
        println!("| {name} | {:.0} ns | {:.0} ns |", few?, many?);
    }
    let scan = (empty[1] - empty[0]) * CALLS_A_TICK as f64 / ENTITIES as f64;
    println!("A declared list costs {scan:.0} ns an item in every tick, changed or not.");
    Ok(())
}
