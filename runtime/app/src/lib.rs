//! A player's program less its window: the data folder, the sockets, and the way from the menu to
//! a match and back. It is also the library for embedding Kumpu, and holds the author's [`tools`].
//!
//! [`App::start`] runs a [`Config`] on a thread of its own and reports each [`Event`]. A window
//! draws the frames that it asks of the app's [`Remote`]. `docs/embedding.md` has an example.
//!
//! It must not know Fyrox: the platform hands it a [`Bake`] for scenes. Nor does it know any rule
//! of a match or byte of the protocol.

mod browse;
mod config;
mod data;
mod driver;
mod error;
mod event;
mod game;
mod ledger;
mod place;
mod program;
mod recorder;
mod screen;
mod search;
mod session;
mod station;
mod task;
mod tick_times;
pub mod tools;

pub use config::{Config, Hold, Start};
pub use data::{Downloads, StoredIdentity, data_folder};
pub use driver::{App, Outcome, Remote};
pub use error::Error;
pub use event::{Event, Percentiles, Summary};
pub use game::{Game, Saved};
pub use kumpu_net::Link;
pub use kumpu_pack::{Bake, Problem, Version};
pub use kumpu_sim::{Module, Options};
pub use mlua;
pub use place::{Place, look_up, split as split_address};
pub use station::ports::open_port;
pub use station::survey;
pub use tick_times::TickTimes;
