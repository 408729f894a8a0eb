//! `./dev bench [PART…]`: measures Kumpu through the paths that its users take.
//!
//! `docs/performance.md` has the method and the last figures.

mod commands;
mod joining;
mod netcode;
mod plaza;
mod process;
mod replication;
mod saved;
mod scenes;
mod screens;
mod scripts;
mod server;
mod support;
mod table;
mod transport;

use anyhow::{Result, bail, ensure};

/// As in `kumpu-server`.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Part = fn() -> Result<()>;

const PARTS: &[(&str, Part)] = &[
    ("hill", netcode::hill),
    ("start", commands::start),
    ("reload", commands::reload),
    ("takeover", commands::takeover),
    ("tools", commands::tools),
    ("shipping", commands::shipping),
    ("scenes", scenes::scenes),
    ("saves", scenes::scene_saves),
    ("packs", scenes::packs),
    ("widgets", screens::widgets),
    ("frames", screens::frames),
    ("scripts", scripts::behaviours),
    ("api", scripts::calls),
    ("state", scripts::sizes),
    ("bandwidth", replication::bandwidth),
    ("replication", replication::time),
    ("plaza", plaza::run),
    ("joining", joining::run),
    ("prediction", netcode::prediction),
    ("links", netcode::links),
    ("transport", transport::run),
    ("rooms", server::rooms),
    ("memory", server::plaza),
    ("deploys", server::deploys),
    ("sqlite", saved::sqlite),
    ("postgres", saved::postgres),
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
