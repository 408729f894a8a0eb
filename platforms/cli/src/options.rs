//! The options that `kumpu`, an exported game and `kumpu-server` have in common.

use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use kumpu_app::Link;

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
    /// Where settings, identity, saved data and downloads live
    #[arg(long, global = true, help_heading = "Playing", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// Keep saved data in this SQLite file or at this URL, in place of the data folder
    #[arg(long, global = true, help_heading = "Playing", value_name = "URL")]
    pub store: Option<String>,
    /// Also print the state, every so many ticks
    #[arg(long, global = true, help_heading = "Playing", value_name = "TICKS")]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    pub state_every: Option<u64>,
    /// Leave when standard input is closed
    #[arg(long, global = true, help_heading = "Playing")]
    pub end_with_stdin: bool,

    /// Use this local address for all traffic, discovery too
    #[arg(long, global = true, help_heading = "Network", value_name = "ADDRESS")]
    pub bind: Option<IpAddr>,
    /// The local port; 0 picks a free one
    #[arg(long, global = true, help_heading = "Network", value_name = "N")]
    pub port: Option<u16>,
    /// The icon code of a room on a server; by default the server picks one
    #[arg(long, global = true, help_heading = "Network", value_name = "CODE")]
    pub room: Option<String>,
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
}

impl Options {
    /// The bad link to simulate.
    pub fn link(&self) -> Link {
        Link {
            lag: self.lag.unwrap_or_default(),
            jitter: self.jitter.unwrap_or_default(),
            loss: self.loss.unwrap_or_default(),
            ..Link::default()
        }
    }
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
