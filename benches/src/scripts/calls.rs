//! Each of the main calls that rules make.

use std::time::Duration;

use anyhow::Result;
use kumpu_sim::TickInput;
use kumpu_sim::saved::{Memory, Owner};

use super::{script_times, started, version};
use crate::support::percentile;
use crate::table::feature;

/// `e` is an entity, and `at` a point 5 m above it.
const CALLS: [(&str, &str); 22] = [
    ("read position", "local _ = e.position"),
    ("write velocity", "e.velocity = vector.zero"),
    ("write position", "e.position = at - vec(0, 5, 0)"),
    ("read name", "local _ = e.name"),
    ("read owner", "local _ = e.owner"),
    ("write color", "e.color = game.tick % 2 == 0 and 'red' or 'blue'"),
    ("write animation, unchanged", "e.animation = 'run'"),
    ("push", "e:push(vec(0, 0, (game.tick % 2 - 0.5) / 1000))"),
    ("teleport", "e:teleport(at - vec(0, 5, 0))"),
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
    ("after and cancel", "game:cancel(game:after(1, 'idle'))"),
    ("math.random", "math.random(6)"),
    ("math.sin", "math.sin(i)"),
    ("saved:add", "game.saved:add('plays', 1)"),
    ("saved:get and its handler", "game.saved:get('plays', 'idle')"),
    ("saved:set of a small table", "game.saved:set('best', { at = at, time = i })"),
];
const CALLS_A_TICK: f64 = 1_000.0;

const CALLER: &str = "
return {
  idle = function() end,
  start = function(game) for i = 0, COUNT - 1 do
    game:spawn({ shape = 'sphere', gravity = 0, position = vec(i % 100 * 3, 0, i // 100 * 3), name = 'ball ' .. i, tag = i < 10 and 'few' or '' })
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

/// Nanoseconds for each call, with its share of the rest of the rules' work in a tick.
fn time_call(call: &str, entities: usize) -> Result<f64> {
    let version = version(&CALLER.replace("CALL", call), entities, &[])?;
    let (mut sim, mut store) = (started(&version, &TickInput::default())?, Memory::default());
    let mut times = script_times(&mut sim, 25, |sim| {
        let asks = sim
            .take_asks()
            .into_iter()
            .flat_map(|ask| ask.rename(|_| Err::<Owner, _>(String::new())));
        TickInput { replies: asks.map(|ask| store.answer(ask)).collect(), ..TickInput::default() }
    })?;
    Ok(percentile(&mut times, 50) / CALLS_A_TICK)
}

pub fn calls() -> Result<()> {
    let sizes = [1_000, 10_000];
    let empty = [time_call("", sizes[0])?, time_call("", sizes[1])?];
    for (name, call) in CALLS {
        feature(&format!("Lua: {name}"), sizes, "entities", |size| {
            let time = time_call(call, size)? - empty[usize::from(size == sizes[1])];
            Ok(Duration::from_nanos(time.max(1.0) as u64))
        })?;
    }
    Ok(())
}
