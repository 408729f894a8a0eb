//! The server, as an operator and players meet it.

mod faults;
mod served;
mod steering;

// Each of these has parts that only the command's tests need.
#[allow(dead_code)]
#[path = "../support/game.rs"]
mod game;
#[allow(dead_code)]
#[path = "../support/player.rs"]
mod player;
