//! What the parts share: games, tables, peers and arithmetic.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kumpu_net::Link;
use kumpu_pack::{RULES, Version};
use kumpu_scene::Baker;
use kumpu_sim::Output;
use kumpu_sync::table::Table;
use kumpu_sync::{Driver, Notice, Peer, SeatWish};

pub const FRAME: Duration = Duration::from_nanos(16_666_667);

/// A folder of the repository.
pub fn folder(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn game(path: &str) -> Result<Arc<Version>> {
    Ok(Arc::new(Version::load(&folder(path), &mut Baker::default())?))
}

/// The game with one piece of its rules changed.
pub fn edited(version: &Version, from: &str, to: &str) -> Result<Arc<Version>> {
    let rules = str::from_utf8(&version.files()[RULES].bytes)?;
    ensure!(rules.contains(from), "the rules have no '{from}'");
    let files = version.files().iter().map(|(path, file)| (path.clone(), file.bytes.to_vec()));
    let files = files.chain([(RULES.into(), rules.replace(from, to).into())]);
    Ok(Arc::new(Version::from_sources(
        files.collect::<std::collections::BTreeMap<_, _>>(),
        &mut Baker::default(),
    )?))
}

/// A copy of a game's files that may be edited.
pub fn copy(version: &Version) -> std::io::Result<tempfile::TempDir> {
    let game = tempfile::tempdir()?;
    for (path, file) in version.files().iter().filter(|(path, _)| kumpu_pack::is_game_file(path)) {
        let path = game.path().join(path);
        std::fs::create_dir_all(path.parent().expect("it is in the game's folder"))?;
        std::fs::write(path, &file.bytes)?;
    }
    Ok(game)
}

pub fn seat(driver: Driver) -> Vec<SeatWish> {
    vec![SeatWish { name: String::new(), driver }]
}

pub fn link(lag_ms: u64, loss: f32) -> Link {
    Link { lag: Duration::from_millis(lag_ms), loss, ..Link::default() }
}

pub fn seed() -> Result<u64> {
    Ok(std::env::var("KUMPU_BENCH_SEED").map_or(Ok(1), |seed| seed.parse())?)
}

/// A match that has run for `warm_up` seconds with a guest on each link, and `bots` at the host.
pub fn running(
    version: &Arc<Version>,
    driver: Driver,
    links: &[Link],
    bots: usize,
    warm_up: u64,
) -> Result<Table> {
    let mut table = Table::new(version.clone(), Default::default(), seat(driver), seed()?)?;
    (0..bots).for_each(|_| table.host.add_bot());
    for &link in links {
        table.join(seat(driver), link);
    }
    table.host.start_at((1 + bots + links.len()) as u32);
    let started = |table: &mut Table| table.host.stats().ticks > 0;
    ensure!(table.run_until(Duration::from_secs(30), started), "the match did not start");
    table.run(Duration::from_secs(warm_up));
    Ok(table)
}

/// Figures from a match with errors in it would measure nothing.
pub fn ensure_sound(table: &Table) -> Result<()> {
    let notices = table.guests.iter().flat_map(|place| &place.notices).chain(&table.notices);
    let faults: Vec<_> = notices
        .filter(|n| matches!(n, Notice::Output(Output::Error(_)) | Notice::Ended(_)))
        .collect();
    ensure!(faults.is_empty(), "{faults:?}");
    Ok(())
}

/// Runs `benches/peers/run`, and gives the figures that it names.
pub fn peer<const N: usize>(args: &[&str], figures: [&str; N]) -> Result<[f64; N]> {
    let output =
        Command::new(folder("benches/peers/run")).args(args).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the peer {} failed", args[0]);
    let json: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    Ok(figures.map(|name| json[name].as_f64().unwrap_or(f64::NAN)))
}

pub fn percentile(values: &mut [f64], percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() * percent / 100).copied().unwrap_or(0.0)
}

pub fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// The processor time that this thread has had. Other programs' load changes it little.
pub fn thread_time() -> Duration {
    cpu_time::ThreadTime::now().as_duration()
}

/// The median wall time of `runs` runs.
pub fn median<T>(runs: usize, mut work: impl FnMut() -> Result<T>) -> Result<Duration> {
    let mut once = |_| {
        let began = Instant::now();
        std::hint::black_box(work()?);
        Ok(began.elapsed().as_secs_f64())
    };
    let mut times = (0..runs).map(&mut once).collect::<Result<Vec<_>>>()?;
    Ok(Duration::from_secs_f64(percentile(&mut times, 50)))
}

/// Bytes that a running process holds in memory, as Linux tells: `VmRSS` now or `VmHWM` at most.
pub fn memory(process: u32, which: &str) -> Result<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix(which)?.strip_suffix("kB"));
    Ok(line.context("the process has ended")?.trim_start_matches(':').trim().parse::<u64>()? * 1024)
}
