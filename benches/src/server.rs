//! The real `kumpu-server` on the loopback interface, under a real swarm: processor time and memory.

use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use crate::commands::Device;
use crate::process::{Process, program};
use crate::support::{game, memory};
use crate::table::{self, Cost, figure};

const HILL_ROOMS: [usize; 2] = [5, 50];
const HILL_SEATS: usize = 8;
const PLAZA_PLAYERS: usize = 1_000;
const WARM_UP: Duration = Duration::from_secs(2);
const SPAN: Duration = Duration::from_secs(3);

struct Load {
    server: Process,
    swarm: Option<(Process, usize)>,
    _data: tempfile::TempDir,
}

/// What a server took over a span of time.
struct Use {
    cores: f64,
    bytes: u64,
}

impl Load {
    /// Returns once every guest is seated, and all has settled.
    fn start(folder: &str, options: &str, guests: usize) -> Result<Self> {
        let data = tempfile::tempdir()?;
        let pack = data.path().join("game.kumpu");
        game(folder)?.save(&pack)?;
        let mut run = command(&format!("run --port 0 {options}"), data.path())?;
        let server = Process::start(run.arg(pack))?;
        let port = &server.event("listening")?.1["port"];
        let mut load = Self { server, swarm: None, _data: data };
        if guests > 0 {
            let words = format!("swarm 127.0.0.1:{port} --players {guests}");
            let swarm = Process::start(&mut command(&words, load._data.path())?)?;
            while sound(&swarm.event("swarm")?.1)?["seated"] != guests {}
            load.swarm = Some((swarm, guests));
        }
        sleep(WARM_UP);
        Ok(load)
    }

    fn measure(&self, span: Duration) -> Result<Use> {
        let (process, began) = (self.server.child.id(), Instant::now());
        let before = processor_time(process)?;
        sleep(span);
        let cores = (processor_time(process)? - before).div_duration_f64(began.elapsed());
        Ok(Use { cores, bytes: memory(process, "VmRSS")? })
    }

    /// The snapshots that each guest gets in a second. A server that is behind would seem cheap.
    fn snapshot_rate(&self) -> Result<f64> {
        let ((swarm, guests), asked) = (self.swarm.as_ref().context("no swarm")?, Instant::now());
        loop {
            let (at, findings) = swarm.event("swarm")?;
            if at > asked {
                ensure!(sound(&findings)?["seated"] == *guests, "some have left: {findings}");
                return findings["snapshots_per_second"].as_f64().context("a rate");
            }
        }
    }
}

fn sound(findings: &Json) -> Result<&Json> {
    let faults = ["refused", "lost", "undecoded"];
    ensure!(faults.iter().all(|fault| findings[fault] == 0), "the swarm saw {findings}");
    Ok(findings)
}

/// Bounded, in case this program is killed.
fn command(words: &str, data: &Path) -> Result<Command> {
    let mut command = Command::new(program("kumpu-server")?);
    command.args(words.split(' ')).args(["--bind", "127.0.0.1", "--json", "--data-dir"]).arg(data);
    command.args(["--seconds", &(soak_time()?.as_secs() + 120).to_string()]);
    Ok(command)
}

/// Of all of a process's threads, in the system and out of it.
fn processor_time(process: u32) -> Result<Duration> {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat"))?;
    let fields = stat.rsplit(')').next().context("a process has a name")?.split_whitespace();
    let hundredths = fields.skip(11).take(2).map(str::parse::<u64>).sum::<Result<u64, _>>()?;
    Ok(Duration::from_millis(hundredths * 10))
}

fn soak_time() -> Result<Duration> {
    let seconds = std::env::var("KUMPU_BENCH_SECONDS").map_or(Ok(9), |seconds| seconds.parse())?;
    Ok(Duration::from_secs(seconds))
}

fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}

pub fn rooms() -> Result<()> {
    let rooms = HILL_ROOMS[1];
    let bots =
        Load::start(".", &format!("--bots {HILL_SEATS} --rooms {rooms}"), 0)?.measure(SPAN)?;
    ensure!(bots.cores < 1.0, "{rooms} rooms may not have kept up");
    figure("Server: hill rooms on a core, 8 bots each", rooms as f64 / bots.cores, "rooms").show();
    figure("Memory: a hill room with 8 bots", megabytes(bots.bytes) / rooms as f64, "MB")
        .at_most(20.0);

    table::feature("kumpu-server, a second of hill with 8 guests", HILL_ROOMS, "rooms", |size| {
        let load = Load::start(".", "--drain 0", size * HILL_SEATS)?;
        let (Use { cores, bytes }, rate) = (load.measure(SPAN)?, load.snapshot_rate()?);
        ensure!(rate > 28.0, "{size} rooms sent only {rate} snapshots a second");
        if size == rooms {
            figure("Server: hill rooms on a core, 8 guests each", size as f64 / cores, "rooms")
                .show();
            figure("Memory: a hill room with 8 guests", megabytes(bytes) / size as f64, "MB")
                .at_most(20.0);
        }
        Ok(Cost { time: Duration::from_secs_f64(cores), memory: Some(bytes) })
    })
}

/// With `KUMPU_BENCH_SECONDS=3600` it runs for an hour.
pub fn plaza() -> Result<()> {
    let (load, time) =
        (Load::start("benches/games/plaza", "--drain 0", PLAZA_PLAYERS)?, soak_time()?);
    let (early, late) = (load.measure(time / 3)?, load.measure(time * 2 / 3)?);
    let (peak, rate) = (memory(load.server.child.id(), "VmHWM")?, load.snapshot_rate()?);
    figure("Memory: plaza with 1,000 guests, at its peak", megabytes(peak), "MB").at_most(500.0);
    let what = format!("Memory: plaza after {} s", time.as_secs());
    figure(&what, megabytes(late.bytes), "MB").within(
        "after a third",
        megabytes(early.bytes),
        1.05,
    );
    figure("Server: plaza with 1,000 guests, over sockets", late.cores, "cores").show();
    figure("Server: snapshots that each of them gets", rate, "a second").beside("send_rate", 30.0);
    Ok(())
}

/// From its start to listening, and from a new pack in its file's place to running that.
fn deploy_costs(megabytes: usize) -> Result<[Cost; 2]> {
    let device = Device::with_megabytes(megabytes)?;
    let [pack, next] = ["game.kumpu", "next.kumpu"].map(|name| device.path(name));
    device.run("pack --out game.kumpu")?.cost()?;
    device.write("scripts/more.lua", "return {}")?;
    device.run("pack --out next.kumpu")?.cost()?;

    let data = tempfile::tempdir()?;
    let server =
        Process::start(command("run --port 0 --bots 8 --rooms 1", data.path())?.arg(&pack))?;
    let start = server.cost_of("listening", server.began)?;
    sleep(WARM_UP);
    server.lines.try_iter().for_each(drop);
    let began = Instant::now();
    std::fs::rename(next, pack)?;
    Ok([start, server.cost_of("deployed", began)?])
}

pub fn deploys() -> Result<()> {
    let sizes = [10, 100];
    let costs = [deploy_costs(sizes[0])?, deploy_costs(sizes[1])?];
    for (at, what) in
        ["`kumpu-server run` to listening", "A new pack to deployed"].iter().enumerate()
    {
        table::feature(what, sizes, "MB", |size| Ok(costs[usize::from(size == sizes[1])][at]))?;
    }
    Ok(())
}
