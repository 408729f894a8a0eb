//! The one UDP socket type, and the wait for it. Linux moves many datagrams in one system call.
//!
//! This crate must not know what is in a datagram.

#[cfg_attr(target_os = "linux", path = "batch/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "batch/portable.rs")]
mod batch;
mod socket;
mod waiter;

pub use socket::{Sender, Socket};
pub use waiter::{Registry, SocketId, Waiter, Waker};

/// A longer datagram is dropped on arrival.
pub const LARGEST: usize = 1500;
