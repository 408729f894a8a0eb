//! The real `kumpu-server` as an operator meets it: its API, its page in Chromium, and on Nomad.

mod access;
mod api;
mod browser;
mod cluster;
mod island;
mod nomad;
mod page;
mod served;

// Each of these has parts that only its other users need.
#[allow(dead_code)]
#[path = "../../../../runtime/server/tests/support/game.rs"]
mod game;
#[allow(dead_code)]
#[path = "../../../../runtime/server/tests/support/player.rs"]
mod player;
#[allow(dead_code)]
#[path = "../../../desktop/tests/support/process.rs"]
mod process;
