//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};
use kumpu_export::{AppId, Platform};
use kumpu_player::Options;

/// Plays multiplayer 3D games that are written in Lua.
///
/// GAME is a folder or a .kumpu file. By default it is the current folder, and where that holds no
/// game, the built-in King of the Hill.
#[derive(Parser)]
#[command(name = "kumpu", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// The game whose menu to open
    pub game: Option<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the menu (the default)
    Play { game: Option<PathBuf> },
    /// Host a match, straight to the lobby
    Host { game: Option<PathBuf> },
    /// Join a match
    Join {
        /// Icon names joined by "-", or HOST:PORT
        #[arg(value_name = "WHERE")]
        place: String,
        game: Option<PathBuf>,
    },
    /// List the games on the local network, or the rooms of a server
    Find {
        #[arg(value_name = "HOST:PORT")]
        server: Option<String>,
    },
    /// Watch a match that --record wrote
    Replay { file: PathBuf },
    /// Make a small game to start from
    New { dir: PathBuf },
    /// Load every script and scene, play a moment, and report each problem
    Check { game: Option<PathBuf> },
    /// Run the game's tests/*.lua
    Test {
        game: Option<PathBuf>,
        /// Run only the cases whose file or name contains this
        #[arg(long, value_name = "TEXT")]
        only: Option<String>,
    },
    /// Open the game's scenes in the editor
    Edit { game: Option<PathBuf> },
    /// Write the game as one .kumpu file
    Pack {
        game: Option<PathBuf>,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Make the game into something that a player installs
    Export(Export),
}

#[derive(Args)]
pub struct Export {
    /// linux, windows, macos or android
    pub platform: Platform,
    pub game: Option<PathBuf>,
    /// The folder to write, or for Android the .apk file
    #[arg(long, value_name = "PATH")]
    pub out: PathBuf,
    /// Where the ready-built runtimes are; by default `runtimes` beside this program
    #[arg(long, value_name = "DIR")]
    pub runtimes: Option<PathBuf>,
    /// What Android and macOS know the app by, such as com.example.hill
    #[arg(long)]
    pub id: Option<AppId>,
    /// The number of this release
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u32).range(1..=2_100_000_000))]
    pub release: u32,
    /// Sign the APK with this key store, in place of the one in the data folder
    #[arg(long, value_name = "FILE")]
    pub key: Option<PathBuf>,
}

impl AsRef<kumpu_cli::Options> for Arguments {
    fn as_ref(&self) -> &kumpu_cli::Options {
        &self.options.common
    }
}
