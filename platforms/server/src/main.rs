//! The `kumpu-server` command. It links no graphics or sound library.

mod admin;
mod relay;
mod run;
mod swarm;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use kumpu_cli::Options;

/// A large room's tick is faster with it than with the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Hosts Kumpu games for players who are not in one room.
#[derive(Parser)]
#[command(name = "kumpu-server", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Host many matches of a game on one port
    Run(run::Run),
    /// Let players in different homes join each other by icon code
    Relay(relay::Relay),
    /// Be many guests of a server or a host for a while, and report what they saw
    Swarm(swarm::Swarm),
}

impl AsRef<Options> for Arguments {
    fn as_ref(&self) -> &Options {
        &self.options
    }
}

fn main() -> ExitCode {
    kumpu_cli::main(|Arguments { command, options }, summary| match command {
        Command::Run(arguments) => run::run(arguments, &options, summary),
        Command::Relay(arguments) => relay::run(arguments, &options),
        Command::Swarm(arguments) => swarm::run(&arguments, &options, summary),
    })
}
