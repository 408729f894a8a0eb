//! The real `kumpu` command, run as a user would run it.

#[cfg(target_os = "linux")]
mod bad_link;
#[cfg(target_os = "linux")]
mod clock;
mod data;
mod device;
mod docs;
mod download;
mod hosting;
#[cfg(target_os = "linux")]
mod killed;
#[cfg(target_os = "linux")]
mod lan;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
#[path = "../support/namespace.rs"]
mod namespace;
#[path = "../support/process.rs"]
mod process;
mod reload;
mod replay;
mod saved;
mod survival;
mod tools;

const KUMPU: &str = env!("CARGO_BIN_EXE_kumpu");
