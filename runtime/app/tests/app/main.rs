//! A player's program through its library API, with no window and no Fyrox.

mod downloads;
mod player;
mod reference;
mod screens;
