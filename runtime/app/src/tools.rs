//! An author's tools: `kumpu new`, `check` and `test`. None of them opens a socket or a window.

mod check;
mod mentions;
mod new;
mod rehearsal;
mod test;

pub use check::{check, load_scripts};
pub use new::new_game;
pub use test::{Suite, Tally};
