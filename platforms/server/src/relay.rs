//! `kumpu-server relay`.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use clap::value_parser;
use kumpu_cli::{Console, Options};
use kumpu_net::relay::{Counts, Limits, PORT};
use kumpu_server::relay::Service;
use serde_json::json;

/// How soon a request to stop is seen.
const TURN: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Relay {
    /// The most matches at once
    #[arg(long, value_name = "N", default_value_t = Limits::default().matches)]
    matches: usize,
    /// The most online guests in one match
    #[arg(long, value_name = "N", default_value_t = Limits::default().guests)]
    guests: usize,
    /// The most hosts and guests at one IP address
    #[arg(long, value_name = "N", default_value_t = Limits::default().per_address)]
    per_address: usize,
    /// Kilobytes a second to forward for one match, of which one guest may use a quarter
    #[arg(long, value_name = "KB", default_value_t = Limits::default().bytes_per_second / 1000)]
    #[arg(value_parser = value_parser!(u32).range(50..=1_000_000))]
    rate: u32,
}

pub fn run(Relay { matches, guests, per_address, rate }: Relay, options: &Options) -> Result<()> {
    let (stop, stops) = mpsc::channel();
    kumpu_cli::catch_stops(options, stop)?;
    let ip = options.bind.unwrap_or(Ipv4Addr::UNSPECIFIED.into());
    let address = SocketAddr::new(ip, options.port.unwrap_or(PORT));
    let limits = Limits { matches, guests, per_address, bytes_per_second: rate * 1000 };
    let mut service = Service::bind(address, limits).map_err(|cause| {
        anyhow!("The relay cannot listen at {address}: {cause}. Try another --port or --bind.")
    })?;

    let (console, address) = (Console { json: options.json }, service.address());
    let listening = json!({ "event": "listening", "port": address.port(), "address": address });
    console.print_as(&listening, || format!("Relaying at {address}."))?;
    let start = Instant::now();
    while stops.try_recv().is_err() && options.seconds.is_none_or(|limit| start.elapsed() < limit) {
        service.turn(TURN);
    }

    let Counts { forwarded, forwarded_bytes, dropped, wrong_guesses, .. } = service.counts();
    let summary = json!({
        "event": "summary",
        "forwarded": forwarded,
        "forwarded_bytes": forwarded_bytes,
        "dropped": dropped,
        "wrong_guesses": wrong_guesses,
    });
    Ok(console.print_as(&summary, || {
        format!(
            "Forwarded {forwarded} datagrams ({forwarded_bytes} bytes), dropped {dropped}, and was \
             asked for {wrong_guesses} wrong codes."
        )
    })?)
}
