//! The options that the `kumpu` command and an exported game have in common.

use std::path::PathBuf;

use anyhow::{Error, Result};
use clap::Args;
use kumpu_app::{Place, Start, look_up};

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
    /// Play online through this relay, in place of the one in the settings
    #[arg(long, global = true, help_heading = "Network", value_name = "ADDRESS")]
    pub relay: Option<String>,
    /// Let in every online guest who has the code, without asking
    #[arg(long, global = true, help_heading = "Network")]
    pub let_in: bool,
    /// Host the match here if its host goes silent and no other guest is left
    #[arg(long, global = true, help_heading = "Network")]
    pub carry_on: bool,

    #[command(flatten)]
    pub window: crate::window::Window,
}

impl Options {
    /// How `join WHERE` starts.
    pub fn join(&self, place: &str) -> Result<Start> {
        Place::with_room(place, self.common.room.as_deref()).map(Start::Join).map_err(Error::msg)
    }

    /// How `find [SERVER]` starts.
    pub fn find(server: Option<&str>) -> Result<Start> {
        let server = server.map(|server| look_up(server, None)).transpose().map_err(Error::msg)?;
        Ok(server.map_or(Start::Find, Start::Rooms))
    }
}
