//! A player's program through its library API, with no window and no Fyrox.

mod away;
mod device;
mod downloads;
mod formats;
mod player;
mod reference;
mod screens;
mod stalls;
