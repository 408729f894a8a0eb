//! `kumpu-server run`.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::Result;
use clap::{Args, value_parser};
use kumpu_app::{StoredIdentity, Summary, data_folder};
use kumpu_cli::{Console, Options, catch_stops, sentence};
use kumpu_server::{Config, Error, Limits, News, Report, Server};
use kumpu_store::Store;

use crate::admin::AdminOptions;

/// Rooms never wait for the reader of our output. What comes while it is this far behind is lost.
const UNPRINTED: usize = 16_384;
/// A parent and its process group may each pass on the same signal, so a second one counts only
/// after this long.
const ECHO: Duration = Duration::from_secs(1);

#[derive(Args)]
#[command(next_help_heading = "Serving")]
pub struct Run {
    /// A file made by `kumpu pack`; replace it to deploy a new version
    #[arg(help_heading = None)]
    pack: PathBuf,
    /// Rooms to keep open with nobody in them [default: 1 with --bots, else 0]
    #[arg(long, value_name = "N")]
    rooms: Option<u32>,
    /// How long matches may go on after SIGTERM
    #[arg(long, value_name = "SECONDS", default_value_t = Config::USUAL_DRAIN.as_secs() as u32)]
    drain: u32,
    /// Where the other servers of a --store send players, if not to this one's own address
    #[arg(long, value_name = "HOST:PORT", value_parser = reachable)]
    advertise: Option<String>,
    /// The most saved data that the game may keep
    #[arg(long, value_name = "MB", default_value_t = 1_000)]
    quota: u32,
    /// The most rooms
    #[arg(long, value_name = "N", default_value_t = Limits::default().rooms)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    max_rooms: u32,
    /// The most players in all rooms; with several servers, this one's share of the load
    #[arg(long, value_name = "N", default_value_t = Limits::default().players)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    max_players: u32,
    /// The most rooms that one address may open [default: 128, and any for this machine]
    #[arg(long, value_name = "N")]
    rooms_per_address: Option<u32>,
    /// The most connections from one address [default: 1024, and any for this machine]
    #[arg(long, value_name = "N")]
    players_per_address: Option<u32>,
    #[command(flatten)]
    admin: AdminOptions,
}

pub fn run(run: Run, options: &Options, summary: &mut Option<Summary>) -> Result<()> {
    let (stop, stops) = mpsc::channel();
    catch_stops(options, stop.clone())?;
    *summary = Some(Summary::default());
    let console = Console { json: options.json };
    let folder = data_folder(options.data_dir.as_deref())?;
    // Apart from the players' keys, or a player on this machine would be given another than usual.
    let identity = StoredIdentity::claim(&folder.join("server"))
        .map_err(|cause| kumpu_app::Error::Data { folder: folder.clone(), cause })?;
    let admin = run.admin.prepare(&folder)?;
    let shared = options.store.clone().or(env::var("KUMPU_STORE").ok().filter(|it| !it.is_empty()));
    let store = Store::open(shared.as_ref().map_or(folder.join("server.sqlite"), PathBuf::from))?;
    let config = Config {
        shares_store: shared.is_some(),
        identity: identity.identity(),
        ..config(&run, options, store.with_quota(u64::from(run.quota) * 1_000_000))
    };

    let (reports, unprinted) = mpsc::sync_channel(UNPRINTED);
    let last = reports.clone();
    let printer = thread::spawn(move || print(console, &unprinted, &stop));
    let serve = || {
        let running =
            Server::start(config, move |report| drop(reports.try_send(Some(Box::new(report)))));
        let running = running.map_err(plain)?;
        let _admin = admin.map(|admin| admin.start(running.server(), console)).transpose()?;
        let (server, time) = (running.server(), options.seconds);
        thread::spawn(move || obey_stops(&server, &stops, time));
        let (totals, result) = running.wait();
        *summary = Some(totals);
        Ok(result?)
    };
    let result = serve();
    let _ = last.send(None);
    let _ = printer.join();
    result
}

fn config(run: &Run, options: &Options, store: Store) -> Config {
    let usual = Config::new(&run.pack, store);
    Config {
        advertise: run.advertise.clone(),
        bind: options.bind.unwrap_or(usual.bind),
        port: options.port,
        link: options.link(),
        standing_rooms: run.rooms.unwrap_or((options.bots > 0).into()),
        bots: options.bots.into(),
        start_at: options.start,
        state_every: options.state_every,
        drain: Duration::from_secs(run.drain.into()),
        limits: Limits {
            rooms: run.max_rooms,
            players: run.max_players,
            rooms_per_address: run.rooms_per_address,
            players_per_address: run.players_per_address,
        },
        ..usual
    }
}

/// The first stop drains, and the next ends the matches too. So does `time`.
fn obey_stops(server: &Server, stops: &Receiver<()>, time: Option<Duration>) {
    let (began, mut first) = (Instant::now(), None);
    loop {
        let left = time.map_or(Duration::MAX, |time| time.saturating_sub(began.elapsed()));
        match stops.recv_timeout(left) {
            Ok(()) if first.get_or_insert_with(Instant::now).elapsed() < ECHO => server.drain(),
            Ok(()) | Err(RecvTimeoutError::Timeout) => return server.stop(),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

/// Until the first `None`. When nobody reads the output any more, the server drains.
fn print(console: Console, reports: &Receiver<Option<Box<Report>>>, stop: &Sender<()>) {
    let printed = reports.iter().map_while(|report| report).try_for_each(|report| {
        let room = report.room.as_ref().map_or(String::new(), |room| format!("[{room}] "));
        console.print_as(&report, || match &report.news {
            News::Match(event) => room + &sentence(event),
            News::Server(event) => room + &event.to_string(),
        })
    });
    if printed.is_err() {
        let _ = stop.send(());
    }
}

/// A broken game is printed as it is by every other command.
fn plain(error: Error) -> anyhow::Error {
    match error {
        Error::BadPack(problem) => kumpu_app::Error::Game(problem).into(),
        other => other.into(),
    }
}

fn reachable(text: &str) -> Result<String, String> {
    kumpu_app::split_address(text, None).map(|_| text.to_owned())
}
