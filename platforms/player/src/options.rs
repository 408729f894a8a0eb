//! The options that the `kumpu` command and an exported game have in common.

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
#[group(skip)]
pub struct Options {
    #[command(flatten)]
    pub common: kumpu_cli::Options,

    /// Write a replay of what this player sees to a new file
    #[arg(long, global = true, help_heading = "Playing", value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Start in this scene, in place of the one in game.toml
    #[arg(long, global = true, help_heading = "Playing", value_name = "SCENE")]
    pub override_scene: Option<String>,

    /// Let a host answer addresses beyond the local network
    #[arg(long, global = true, help_heading = "Network")]
    pub public: bool,

    #[command(flatten)]
    pub window: crate::window::Window,
}
