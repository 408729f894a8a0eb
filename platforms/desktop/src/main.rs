//! The `kumpu` command. It reads the command line, hands Fyrox's parts to `kumpu-app`, and prints
//! what happens. It must not know how a match works.

mod arguments;
mod game;
mod tools;

use std::process::ExitCode;

use anyhow::{Result, bail};
use kumpu_app::{Game, Start, Summary};
use kumpu_cli::Console;
use kumpu_player::Options;

use arguments::{Arguments, Command};

fn main() -> ExitCode {
    kumpu_cli::main(run)
}

fn run(arguments: Arguments, summary: &mut Option<Summary>) -> Result<()> {
    let Arguments { command, game, options } = arguments;
    let command = match (command, game) {
        (Some(_), Some(game)) => bail!("Put the command first, and '{}' after it.", game.display()),
        (command, game) => command.unwrap_or(Command::Play { game }),
    };
    let console = Console { json: options.common.json };
    let plan = match command {
        Command::Play { game } => game::to_play(game).map(|game| (Start::Menu, game)),
        Command::Host { game } => game::to_play(game).map(|game| (Start::Host, game)),
        Command::Join { place, game } => {
            options.join(&place).and_then(|start| Ok((start, game::to_play(game)?)))
        }
        Command::Find { server } => {
            Options::find(server.as_deref()).map(|start| (start, Game::default()))
        }
        Command::Replay { file } if options.common.headless => {
            Ok((Start::Replay(file), Game::default()))
        }
        // The menu comes after it.
        Command::Replay { file } => game::to_play(None).map(|game| (Start::Replay(file), game)),
        Command::New { dir } => return tools::new(&dir, console),
        Command::Check { game } => return tools::check(game, console),
        Command::Test { game, only } => return tools::test(game, only, console),
        Command::Pack { game, out } => return tools::pack(game, &out, console),
        Command::Export(wish) => return tools::export(wish, options.common.data_dir, console),
        Command::Edit { game } => return tools::edit(game, options.common.bind),
    };
    // These commands end with a summary, however early they fail.
    let summary = summary.insert(Summary::default());
    let (start, game) = plan?;
    let icon = game::icon(&game);
    kumpu_player::play(start, game, icon, options, summary)
}
