//! The `kumpu` command. It reads the command line, hands Fyrox's parts to `kumpu-app`, and prints
//! what happens. It must not know how a match works.

mod arguments;
mod console;
mod game;
mod play;
mod tools;

use std::process::ExitCode;

use anyhow::{Error, Result};
use clap::Parser;
use kumpu_app::{Event, Game, Start, Summary};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::{fmt, prelude::*};

use arguments::{Arguments, Command, Options};
use console::Console;

fn main() -> ExitCode {
    // Libraries warn of much that a player can do nothing about.
    let wanted =
        Targets::new().with_default(LevelFilter::ERROR).with_target("kumpu", LevelFilter::WARN);
    let log = fmt().with_writer(std::io::stderr).with_ansi(false).with_target(false).without_time();
    log.finish().with(wanted).init();

    let Arguments { command, game, options } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => return misused(&error),
    };
    let console = Console { json: options.json };
    let mut summary = None;
    let result = match (command, game) {
        (Some(_), Some(game)) => {
            Err(anyhow::anyhow!("Put the command first, and '{}' after it.", game.display()))
        }
        (command, game) => run(command.unwrap_or(Command::Play { game }), options, &mut summary),
    };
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

fn run(command: Command, options: Options, summary: &mut Option<Summary>) -> Result<()> {
    let console = Console { json: options.json };
    let plan = match command {
        Command::Play { game } => game::to_play(game).map(|game| (Start::Menu, game)),
        Command::Host { game } => game::to_play(game).map(|game| (Start::Host, game)),
        Command::Join { place, game } => (place.parse().map_err(Error::msg))
            .and_then(|place| Ok((Start::Join(place), game::to_play(game)?))),
        Command::Find => Ok((Start::Find, Game::default())),
        Command::New { dir } => return tools::new(&dir, console),
        Command::Check { game } => return tools::check(game, console),
        Command::Test { game, only } => return tools::test(game, only, console),
        Command::Pack { game, out } => return tools::pack(game, &out, console),
        Command::Edit { game } => return tools::edit(game, options.bind),
    };
    // These commands end with a summary, however early they fail.
    let summary = summary.insert(Summary::default());
    let (start, game) = plan?;
    play::run(start, game, options, summary)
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
