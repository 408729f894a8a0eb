//! The command line.

use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, value_parser};
use kumpu_view::Quality;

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
    /// List the games on the local network
    Find,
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
}

/// Every command accepts all of these, so that a script can pass the same ones to each.
#[derive(Args)]
pub struct Options {
    /// Print only events, a line of JSON each
    #[arg(long, global = true)]
    pub json: bool,

    /// No window: bot.lua plays this seat, and a host starts at min_players
    #[arg(long, global = true, help_heading = "Playing")]
    pub headless: bool,
    /// Start when N players are seated
    #[arg(long, global = true, help_heading = "Playing", value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    pub start: Option<u32>,
    /// More seats, played by bot.lua
    #[arg(long, global = true, help_heading = "Playing", value_name = "N", default_value_t = 0)]
    pub bots: u16,
    /// This player's name, in place of the remembered one
    #[arg(long, global = true, help_heading = "Playing", value_name = "TEXT")]
    pub name: Option<String>,
    /// Leave after N seconds
    #[arg(long, global = true, help_heading = "Playing", value_name = "N", value_parser = seconds)]
    pub seconds: Option<Duration>,
    /// Where settings, identity and downloads live
    #[arg(long, global = true, help_heading = "Playing", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// Also print the state, every so many ticks
    #[arg(long, global = true, help_heading = "Playing", value_name = "TICKS")]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    pub state_every: Option<u64>,
    /// Start in this scene, in place of the one in game.toml
    #[arg(long, global = true, help_heading = "Playing", value_name = "SCENE")]
    pub override_scene: Option<String>,
    /// Leave when standard input is closed
    #[arg(long, global = true, help_heading = "Playing")]
    pub end_with_stdin: bool,

    /// Use this local address for all traffic, discovery too
    #[arg(long, global = true, help_heading = "Network", value_name = "ADDRESS")]
    pub bind: Option<IpAddr>,
    /// The local port; 0 picks a free one
    #[arg(long, global = true, help_heading = "Network", value_name = "N")]
    pub port: Option<u16>,
    /// Let a host answer addresses beyond the local network
    #[arg(long, global = true, help_heading = "Network")]
    pub public: bool,
    /// Agree in advance to fetch the host's game
    #[arg(long, global = true, help_heading = "Network")]
    pub download: bool,
    /// Add this much to the round trip
    #[arg(long, global = true, help_heading = "Network", value_name = "MS", value_parser = delay)]
    pub lag: Option<Duration>,
    /// Vary the delay by this much
    #[arg(long, global = true, help_heading = "Network", value_name = "MS", value_parser = delay)]
    pub jitter: Option<Duration>,
    /// Lose this share of datagrams, each way
    #[arg(long, global = true, help_heading = "Network", value_name = "PERCENT")]
    #[arg(value_parser = share)]
    pub loss: Option<f32>,

    /// The window's size in pixels, such as 1280x720
    #[arg(long, global = true, help_heading = "Window", value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// low or high; by default it suits the graphics driver
    #[arg(long, global = true, help_heading = "Window")]
    pub quality: Option<Quality>,
    /// Keep a JSON list of the widgets on the screen in this file, for tests that click
    #[arg(long, global = true, help_heading = "Window", value_name = "FILE")]
    pub widgets: Option<PathBuf>,
}

fn number(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

fn seconds(text: &str) -> Result<Duration, String> {
    number(text, 0.0..=1e9).map(Duration::from_secs_f64)
}

fn delay(text: &str) -> Result<Duration, String> {
    number(text, 0.0..=10_000.0).map(|milliseconds| Duration::from_secs_f64(milliseconds / 1e3))
}

fn share(text: &str) -> Result<f32, String> {
    number(text, 0.0..=100.0).map(|percent| percent as f32 / 100.0)
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (64..=16_384).contains(pixels));
    let sides = text.split_once(['x', 'X']).and_then(|(w, h)| Some([side(w)?, side(h)?]));
    sides.ok_or_else(|| "expected WIDTHxHEIGHT, each from 64 to 16384, such as 1280x720".into())
}
