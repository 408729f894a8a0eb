//! The tests that are written in Lua, in `scripts/`. A suite is a table of rules with a function for
//! each test. That runs inside `rules.tick` of a match of its own, and may `wait` for more ticks.

use std::{fs, path::Path};

use kumpu_sim::{Options, Sim};

use crate::game::rules;

const MAX_TICKS: u32 = 2_000;

fn run(suite: &str) {
    let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sim/scripts");
    let source = fs::read_to_string(scripts.join(format!("{suite}.lua"))).unwrap();
    let names =
        source.lines().filter_map(|line| line.strip_prefix("function test.")?.split_once('('));
    let mut failures = Vec::new();
    for (name, _) in names.clone() {
        let mut folder =
            rules(&format!("rules = require('tools').play(require('{suite}'), '{name}')"));
        for file in fs::read_dir(&scripts).unwrap().map(Result::unwrap) {
            let path = format!("scripts/{}", file.file_name().display());
            folder = folder.with(&path, fs::read(file.path()).unwrap());
        }
        let sim = Sim::new(&folder.version(), &Options::default()).unwrap();
        let mut game = folder.start_on(sim);
        let has_ended = (0..MAX_TICKS).any(|_| {
            game.endure(1);
            !game.errors.is_empty() || game.events.iter().any(|event| &*event.name == "passed")
        });
        failures.extend(game.errors.iter().map(|error| format!("{name}: {error}")));
        failures.extend((!has_ended).then(|| format!("{name} never ended")));
    }
    assert!(names.count() > 0 && failures.is_empty(), "\n{}", failures.join("\n"));
}

macro_rules! suites {
    ($($suite:ident),*) => {$(
        #[test]
        fn $suite() {
            run(stringify!($suite));
        }
    )*};
}

suites!(behaviours, bodies, characters, entities, fields, queries, timers);
