//! The window and its options: all of this crate that needs Fyrox.

use std::path::PathBuf;

use anyhow::Result;
use kumpu_app::Remote;
use kumpu_view::{Quality, WindowOptions};

/// A frame makes and drops thousands of small tables and widgets, which this does faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(clap::Args)]
pub struct Window {
    /// The window's size in pixels, such as 1280x720
    #[arg(long, global = true, help_heading = "Window", value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// low or high; by default it suits the graphics driver
    #[arg(long, global = true, help_heading = "Window")]
    quality: Option<Quality>,
    /// Keep a JSON list of the widgets on the screen in this file, for tests that click
    #[arg(long, global = true, help_heading = "Window", value_name = "FILE")]
    widgets: Option<PathBuf>,
}

impl Window {
    /// `icon` is a PNG.
    pub(crate) fn show(self, remote: Remote, icon: Option<Vec<u8>>) -> Result<()> {
        let Self { size, quality, widgets: widgets_file } = self;
        let icon = icon.map(Into::into);
        Ok(kumpu_view::run(remote, WindowOptions { size, quality, widgets_file, icon })?)
    }
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (64..=16_384).contains(pixels));
    let sides = text.split_once(['x', 'X']).and_then(|(w, h)| Some([side(w)?, side(h)?]));
    sides.ok_or_else(|| "expected WIDTHxHEIGHT, each from 64 to 16384, such as 1280x720".into())
}
