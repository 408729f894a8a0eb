//! `kumpu check`: all that can be found wrong with a game without a test of its own.

use std::sync::Arc;
use std::time::Duration;

use kumpu_net::Link;
use kumpu_pack::{Problem, Version, on_all_cores};
use kumpu_sim::{Options, Output};
use kumpu_stage::check_view;
use kumpu_sync::Driver;

use super::mentions::missing_files;
use super::rehearsal::Rehearsal;

/// Long enough to get past a countdown.
const PLAY: Duration = Duration::from_secs(6);

type Check = fn(&Arc<Version>, &Options) -> Vec<Problem>;

/// The problems of a game's scripts, in the order of files and lines. Its scenes need Fyrox, and
/// are for the caller to check.
pub fn check(version: &Arc<Version>, scripts: &Options) -> Vec<Problem> {
    let checks: Vec<Check> = vec![read, play];
    let run = |check: Check| check(version, scripts);
    let mut problems: Vec<_> = on_all_cores(checks, run, |found| found.flatten().collect());
    problems.extend(missing_files(version));
    // Several of these meet the same fault, each in its own words.
    problems.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    problems
        .dedup_by(|a, b| a == b || (a.line.is_some() && (&a.file, a.line) == (&b.file, b.line)));
    problems
}

/// Whether the rules and the view load at all.
pub fn load_scripts(version: &Arc<Version>, scripts: &Options) -> Result<(), Problem> {
    Rehearsal::new(version, scripts, Driver::Person)?;
    check_view(version, scripts)
}

fn read(version: &Arc<Version>, scripts: &Options) -> Vec<Problem> {
    let mut problems = kumpu_sim::check(version, scripts);
    problems.extend(check_view(version, scripts).err());
    problems
}

/// A guest takes part, because `control` and the view see less there than on the host.
fn play(version: &Arc<Version>, scripts: &Options) -> Vec<Problem> {
    let manifest = version.manifest();
    let mut rehearsal = match Rehearsal::new(version, scripts, Driver::Autopilot) {
        Ok(rehearsal) => rehearsal.despite_errors(),
        Err(problem) => return vec![problem],
    };
    let mut run = || {
        if manifest.max_players > 1 {
            let link = Link { lag: Duration::from_millis(60), ..Link::default() };
            rehearsal.join("Guest", link, Driver::Autopilot)?;
        }
        (2..manifest.min_players).try_for_each(|_| rehearsal.add_bot())?;
        rehearsal.start()?;
        rehearsal.run(PLAY)
    };
    let stopped = run().err();
    let errors = rehearsal.output.into_iter().filter_map(|output| match output {
        Output::Error(problem) => Some(problem),
        Output::Print { .. } => None,
    });
    errors.chain(stopped).collect()
}
