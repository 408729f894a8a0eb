//! Large tables, many players and many scripts.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use kumpu_sim::{Observer, PlayerId, Sim, Tick, TickInput, Value, Vec3, Who};

use super::{SPAWN, script_times, started, times, version};
use crate::support::{percentile, thread_time};
use crate::table::{Cost, feature, figure};

/// The declaration of `big`, how its item `i` is made, and what a tick does to it.
const TABLES: [(&str, &str, &str, &str); 6] = [
    ("a list of numbers at rest", "list(0)", "big[i] = i", ""),
    ("a list of numbers, one changed", "list(0)", "big[i] = i", "big[game.tick] += 1"),
    ("a list of records at rest", "list({ n = 0, name = '' })", "big[i] = { n = i }", ""),
    (
        "a list of records, one added",
        "list({ n = 0, name = '' })",
        "big[i] = { n = i }",
        "table.insert(big, { n = 1 })",
    ),
    ("a map at rest", "map('', 0)", "big['key ' .. i] = i", ""),
    (
        "a map, one added",
        "map('', 0)",
        "big['key ' .. i] = i",
        "big['key ' .. game.tick .. '+'] = 1",
    ),
];

const PLAZA: &str = "
local kumpu = require('kumpu')
return {
  player = { ball = kumpu.entity(), score = 0, steps = 0 },
  input = { steer = kumpu.vector({ max = 1 }) },
  join = function(game, player)
    player.ball = game:spawn({ shape = 'sphere', gravity = 0, damping = 1, owner = player, position = vec(player.seat * 9, 0, 0) })
  end,
  control = function(game, player, dt)
    player.ball:push(player.input.steer * dt)
    player.steps += 1
  end,
}";

fn median(mut nanos: Vec<f64>) -> Duration {
    Duration::from_nanos(percentile(&mut nanos, 50) as u64)
}

pub fn sizes() -> Result<()> {
    feature("Making VMs for bots", [8, 80], "bots", bots)?;
    for (name, declaration, fill, change) in TABLES {
        let rules = format!(
            "return {{ state = {{ big = require('kumpu').{declaration} }},
              start = function(game) local big = game.state.big for i = 1, COUNT do {fill} end end,
              tick = function(game) local big = game.state.big {change} end }}"
        );
        feature(&format!("A tick with {name}"), [1_000, 10_000], "items", |size| {
            let mut sim = started(&version(&rules, size, &[])?, &TickInput::default())?;
            Ok(median(script_times(&mut sim, 100, |_| TickInput::default())?))
        })?;
    }
    let mut whole = Vec::new();
    feature("A tick of `control` and fields, less the physics", [200, 2_000], "players", |size| {
        players(size, &mut whole).map(median)
    })?;
    let [usual, slow] = [50, 99].map(|percent| percentile(&mut whole, percent) / 1e3);
    figure("A tick of 2,000 players with its physics, p99", slow, "µs").beside("median", usual);

    let crowd = |size| {
        let rules = SPAWN.replace("BODY", "shape = 'sphere'");
        started(&version(&rules, size, &[])?, &TickInput::default())
    };
    feature("Making a bequest", [1_000, 10_000], "bodies", |size| {
        let sim = crowd(size)?;
        Ok(median(times(9, || drop(sim.bequest()))))
    })?;
    feature("Taking over from a bequest", [1_000, 10_000], "bodies", |size| {
        let (sim, options, mut all_took) = (crowd(size)?, Default::default(), true);
        let bequest = sim.bequest();
        let inherit = || {
            all_took &= Sim::inherit(sim.version(), &options, &bequest, Tick(9), [2; 32]).is_ok()
        };
        let time = median(times(3, inherit));
        ensure!(all_took, "the bequest was refused");
        Ok(time)
    })?;
    feature("Reloading the rules, one script changed", [50, 500], "scripts", reload)
}

/// A quarter of the players change their input in each tick. `whole` gets the processor time of
/// each tick, physics included.
fn players(count: usize, whole: &mut Vec<f64>) -> Result<Vec<f64>> {
    let who = |seat| {
        let (id, name) = (PlayerId(seat), seat.to_string());
        Who { id, name, seat, is_host: false, is_bot: false, connected: true }
    };
    let seated = (1..=count as u32).map(who).collect();
    let mut sim = started(&version(PLAZA, 0, &[])?, &TickInput { seated, ..TickInput::default() })?;
    let mut last = thread_time();
    whole.clear();
    script_times(&mut sim, 600, |sim| {
        whole.push((thread_time() - std::mem::replace(&mut last, thread_time())).as_nanos() as f64);
        let tick = sim.state().borrow().tick.0 as u32;
        let steer = || Value::Record(Arc::new(vec![Value::Vector(Vec3::Z * (tick as f32).sin())]));
        let inputs = (tick % 4 + 1..=count as u32).step_by(4).map(|id| (PlayerId(id), steer()));
        TickInput { inputs: inputs.collect(), ..TickInput::default() }
    })
}

/// Each script is a behaviour of 40 functions, on one entity.
fn reload(count: usize) -> Result<Duration> {
    let game = |edit: usize| {
        let script = |at| {
            let function = |n| {
                format!(
                    "function it.f{n}(a, b) if a > {at} then return a * b + {n} end return it end\n"
                )
            };
            let (functions, edit) =
                ((0..40).map(function).collect::<String>(), if at == 1 { edit } else { 0 });
            let end = format!("function it.tick(game, self) self.state.n += {edit} end return it");
            (
                format!("scripts/b{at}.lua"),
                format!("local it = {{ state = {{ n = 0 }} }}\n{functions}{end}"),
            )
        };
        let rules = "return { start = function(game) for i = 1, COUNT do game:spawn({ behaviour = 'b' .. i }) end end }";
        version(rules, count, &(1..=count).map(script).collect::<Vec<_>>())
    };
    let (mut sim, mut all) = (started(&game(0)?, &TickInput::default())?, Vec::new());
    for edit in 1..=7 {
        let (version, mut next) = (game(edit)?, None);
        all.extend(times(1, || next = Some(sim.reload(&version, Some(&TickInput::default())))));
        sim = next.expect("it has run")?;
    }
    Ok(median(all))
}

/// The memory is that of their Lua heaps.
fn bots(count: usize) -> Result<Cost> {
    let bot = [("scripts/bot.lua".into(), "return { input = function() end }".into())];
    let (version, options, mut bots) = (version(PLAZA, 0, &bot)?, Default::default(), Vec::new());
    let sim = Sim::new(&version, &options)?;
    let bot = |_| Observer::new(&version, sim.schema(), "scripts/bot.lua", &options, None);
    let make = |_| {
        bots.clear();
        times(1, || bots.extend((0..count).map(bot)))
    };
    let time = median((0..5).flat_map(make).collect());
    let heaps = bots.into_iter().map(|bot| Ok(bot?.vm().lua().used_memory() as u64));
    Ok(Cost { time, memory: Some(heaps.sum::<Result<_>>()?) })
}
