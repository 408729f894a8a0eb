//! `kumpu-server swarm`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Error, Result, bail};
use clap::{Args, value_parser};
use kumpu_app::{Place, Summary, survey};
use kumpu_cli::{Console, Options, catch_stops};
use kumpu_net::code::AnyCode;
use kumpu_server::swarm::{self, Findings, Plan};

/// Without `--seconds`. A load test is never left running by mistake.
const USUAL_TIME: Duration = Duration::from_secs(30);
/// Files that the process has open besides its guests' sockets.
const OTHER_FILES: u64 = 64;

#[derive(Args)]
pub struct Swarm {
    /// HOST:PORT of a server or of a player's host, or its icon code on this network
    #[arg(value_name = "WHERE")]
    place: String,
    /// How many guests to be
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=16_000))]
    players: u32,
}

pub fn run(swarm: &Swarm, options: &Options, summary: &mut Option<Summary>) -> Result<()> {
    let (stop, stops) = mpsc::channel();
    catch_stops(options, stop.clone())?;
    let (summary, console) = (summary.insert(Summary::default()), Console { json: options.json });
    let plan = plan(swarm, options)?;
    let wanted = u64::from(plan.players) + OTHER_FILES;
    let allowed = rlimit::increase_nofile_limit(wanted)?;
    if allowed < wanted {
        bail!(
            "Each guest needs a socket, and this process may open {allowed}. Raise `ulimit -Hn`."
        );
    }
    let print = |findings: &Findings| {
        if console.print_as(findings, || findings.to_string()).is_err() {
            let _ = stop.send(());
        }
    };
    let findings = swarm::run(&plan, || stops.try_recv().is_ok(), print).map_err(|cause| {
        Error::msg(format!("No socket can be opened on {}: {cause}.", plan.bind))
    })?;
    print(&findings);
    let Findings { snapshots, bytes_sent, bytes_received, .. } = findings;
    *summary = Summary { snapshots, bytes_sent, bytes_received, ..Summary::default() };
    match findings.endings.into_keys().next() {
        _ if findings.joined > 0 => Ok(()),
        Some(ending) => bail!("No guest got a seat. {ending}"),
        None => bail!("No guest got a seat in the time that they had."),
    }
}

fn plan(swarm: &Swarm, options: &Options) -> Result<Plan> {
    let place = Place::with_room(&swarm.place, options.room.as_deref()).map_err(Error::msg)?;
    let (mut addresses, room) = match place {
        Place::Addresses(addresses) => (addresses, String::new()),
        Place::Room(addresses, room) => (addresses, room),
        Place::Code(AnyCode::Local(code)) => {
            (survey(options.bind).candidates(&code), String::new())
        }
        Place::Code(_) => {
            bail!("A swarm needs HOST:PORT or a code of this network. Name a room with --room.")
        }
    };
    // A server listens on IPv4 unless it is told otherwise.
    addresses.sort_by_key(SocketAddr::is_ipv6);
    addresses.retain(|address| options.bind.is_none_or(|ip| ip.is_ipv4() == address.is_ipv4()));
    let first = addresses.first().context("That place cannot be reached from this address.")?.ip();
    addresses.retain(|address| address.is_ipv4() == first.is_ipv4());
    let any: IpAddr = match first {
        _ if addresses.iter().all(|address| address.ip().is_loopback()) => first,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    Ok(Plan {
        addresses,
        room,
        players: swarm.players,
        time: options.seconds.unwrap_or(USUAL_TIME),
        bind: options.bind.unwrap_or(any),
        link: options.link(),
        name: options.name.clone().unwrap_or("Drone".into()),
    })
}
