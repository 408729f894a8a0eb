//! What all of Kumpu's commands have in common: their options, their output and how they stop.
//!
//! It must not know a window, since `kumpu-server` links none, nor how a match works.

mod console;
mod options;
mod stop;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
pub use console::{Console, sentence};
use kumpu_app::{Event, Summary};
pub use options::Options;
pub use stop::catch_stops;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::{fmt, prelude::*};

/// Reads the command line, calls `run`, and prints its error and then the summary that it left.
pub fn main<A: Parser + AsRef<Options>>(
    run: impl FnOnce(A, &mut Option<Summary>) -> Result<()>,
) -> ExitCode {
    log_to_stderr();
    let arguments = match A::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => return misused(&error),
    };
    let console = Console { json: arguments.as_ref().json };
    let mut summary = None;
    let result = run(arguments, &mut summary);
    if let Err(error) = &result {
        if let (true, Some(kumpu_app::Error::Game(problem))) = (console.json, error.downcast_ref())
        {
            let _ = console.print(&Event::ScriptError(problem.clone()));
        }
        let _ = console.print(&Event::Error { message: error.to_string() });
    }
    if let Some(summary) = summary.filter(|summary: &Summary| console.json || summary.ticks > 0) {
        let _ = console.print(&Event::Summary(summary));
    }
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

pub fn log_to_stderr() {
    // Libraries warn of much that a player can do nothing about.
    // The reader of gamepads reports an error each time that the process is paused, and goes on.
    let wanted = Targets::new()
        .with_default(LevelFilter::ERROR)
        .with_target("kumpu", LevelFilter::WARN)
        .with_target("gilrs_core", LevelFilter::OFF);
    let log = fmt().with_writer(std::io::stderr).with_ansi(false).with_target(false).without_time();
    log.finish().with(wanted).init();
}

/// Help and the version come this way too.
fn misused(error: &clap::Error) -> ExitCode {
    if !(error.use_stderr() && std::env::args_os().any(|argument| argument == "--json")) {
        error.exit();
    }
    let message = error.render().to_string().trim_start_matches("error: ").trim().to_owned();
    let _ = Console { json: true }.print(&Event::Error { message });
    ExitCode::from(2)
}
