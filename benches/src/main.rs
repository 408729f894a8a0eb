//! `./dev bench [PART…]`: measures Kumpu through the paths that its users take.
//!
//! `docs/performance.md` has the method and the last figures.

mod netcode;
mod processes;
mod replication;
mod scenes;
mod scripts;
mod support;

use anyhow::{Result, bail};

type Part = fn() -> Result<()>;

const PARTS: [(&str, Part); 10] = [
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
    if let Some(unknown) = wanted.iter().find(|name| PARTS.iter().all(|(part, _)| part != name)) {
        bail!(
            "there is no part '{unknown}'. The parts are: {}",
            PARTS.map(|(name, _)| name).join(" ")
        );
    }
    for (name, run) in
        PARTS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|w| w == name))
    {
        println!("\n== {name}");
        run()?;
    }
    Ok(())
}
