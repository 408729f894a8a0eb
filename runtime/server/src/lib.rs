//! A dedicated server: many rooms behind one port, alone or with others that share its store. Its
//! admin, the relay and the load test are here too.
//!
//! [`Server::start`] runs a [`Config`] on threads of its own and tells of each [`Report`].
//!
//! It must not know Fyrox or a window, nor any rule of a match or byte of the protocol.

pub mod admin;
mod config;
mod deploy;
mod error;
mod front;
mod keeper;
mod link;
pub mod relay;
mod report;
mod room;
mod running;
mod server;
mod shared;
pub mod swarm;
mod view;

pub use config::{Config, Limits};
pub use error::Error;
pub use report::{News, Report, ServerEvent};
pub use running::Running;
pub use server::Server;
pub use view::{ErrorView, Health, PlayerView, RoomView, Totals};
