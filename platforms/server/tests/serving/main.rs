//! The real `kumpu-server` command, with real players, on the loopback interface.

mod deploys;
mod draining;
mod limits;
mod many;
mod options;
mod relay;
mod rooms;
mod support;
mod swarm;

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
