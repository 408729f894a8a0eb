//! `./dev bench [PART…]`: measures Kumpu through the paths that its users take.
//!
//! `docs/performance.md` has the method and the last figures.

mod netcode;
mod processes;
mod replication;
mod scenes;
mod scripts;
mod support;
mod table;

use anyhow::{Result, bail, ensure};

type Part = fn() -> Result<()>;

const PARTS: &[(&str, Part)] = &[
    ("hill", netcode::hill),
    ("start", processes::start),
    ("reload", processes::reload),
    ("scenes", || Ok(scenes::run(&support::folder("."))?)),
    ("scripts", scripts::behaviours),
    ("api", scripts::calls),
    ("bandwidth", replication::bandwidth),
    ("replication", replication::time),
    ("prediction", netcode::prediction),
    ("links", netcode::links),
];

fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let names: Vec<_> = PARTS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no part '{unknown}'. The parts are: {}", names.join(" "));
    }
    let mut failed = Vec::new();
    for &(name, run) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            eprintln!("== {name}");
            failed.extend(run().err().map(|error| format!("{name}: {error:#}")));
        }
    }
    table::print();
    ensure!(failed.is_empty(), "some parts failed:\n{}", failed.join("\n"));
    Ok(())
}
