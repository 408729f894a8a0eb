//! An exported game: the menu and the matches of the pack that lies beside this program.

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};
use kumpu_app::{Game, Start, Summary};
use kumpu_pack::EXPORTED_PACK;
use kumpu_player::Options;

/// A multiplayer game, made with Kumpu.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Open the menu (the default)
    Play,
    /// Host a match, straight to the lobby
    Host,
    /// Join a match
    Join {
        /// Icon names joined by "-", or HOST:PORT
        #[arg(value_name = "WHERE")]
        place: String,
    },
    /// List the games on the local network, or the rooms of a server
    Find {
        #[arg(value_name = "HOST:PORT")]
        server: Option<String>,
    },
    /// Play what --record wrote
    Replay { file: PathBuf },
}

impl AsRef<kumpu_cli::Options> for Arguments {
    fn as_ref(&self) -> &kumpu_cli::Options {
        &self.options.common
    }
}

fn main() -> ExitCode {
    kumpu_cli::main(|Arguments { command, options }, summary| {
        let summary = summary.insert(Summary::default());
        let start = match command.unwrap_or(Command::Play) {
            Command::Play => Start::Menu,
            Command::Host => Start::Host,
            Command::Join { place } => options.join(&place)?,
            Command::Find { server } => Options::find(server.as_deref())?,
            Command::Replay { file } => Start::Replay(file),
        };
        let pack = pack()?;
        let icon = fs::read(pack.with_file_name("icon.png")).ok();
        let game = Game { path: Some(pack), installed: true, ..Game::default() };
        kumpu_player::play(start, game, icon, options, summary)
    })
}

fn pack() -> Result<PathBuf> {
    let program = env::current_exe()?;
    let folder = if cfg!(target_os = "macos") { "../Resources/" } else { "" };
    let pack = program.with_file_name(format!("{folder}{EXPORTED_PACK}"));
    ensure!(
        pack.is_file(),
        "The game's data is missing: there is no {}. Keep the files of a game together, as `kumpu \
         export` wrote them.",
        pack.display()
    );
    Ok(pack)
}
