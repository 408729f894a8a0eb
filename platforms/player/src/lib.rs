//! What the programs that play have in common: a player's options, and running a match behind a
//! window. `kumpu-player`, the runtime of an exported game, is this and little more.
//!
//! It must not know the editor or the author's tools, nor how a match works.

mod options;
mod play;
#[cfg_attr(not(feature = "window"), path = "no_window.rs")]
mod window;

pub use options::Options;
pub use play::play;
