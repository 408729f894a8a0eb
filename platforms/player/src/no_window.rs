//! In place of `window.rs`, in a build without Fyrox.

use anyhow::{Result, bail};
use kumpu_app::Remote;

#[derive(clap::Args)]
pub struct Window {}

impl Window {
    pub(crate) fn show(self, _: Remote, _icon: Option<Vec<u8>>) -> Result<()> {
        bail!("This program was built without a window. Run it with --headless.")
    }
}
