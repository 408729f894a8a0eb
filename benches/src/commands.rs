//! The real `kumpu` command on the loopback interface: each command, and the moments of a match.

mod device;

use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, ensure};
pub use device::Device;
use kumpu_pack::RULES;
use kumpu_sync::{Driver, Peer};

use crate::process::{PATIENCE, Process, program};
use crate::support::{game, ms, running};
use crate::table::{Cost, feature, figure};

/// The round whose time is the median.
fn typical(rounds: usize, measure: impl FnMut(usize) -> Result<Cost>) -> Result<Cost> {
    let mut costs = (0..rounds).map(measure).collect::<Result<Vec<_>>>()?;
    costs.sort_by_key(|cost| cost.time);
    Ok(costs.swap_remove(rounds / 2))
}

fn to_its_end(device: &Device, arguments: &str) -> Result<Cost> {
    typical(3, |_| device.run(arguments)?.cost())
}

pub fn tools() -> Result<()> {
    let new = typical(3, |_| Device::bare()?.run("new .")?.cost())?;
    figure("`kumpu new`", ms(new.time), "ms").show();
    feature("`kumpu check`", [50, 500], "scripts", |scripts| {
        to_its_end(&Device::with_scripts(scripts)?, "check")
    })?;
    feature("`kumpu test`, 5 s of play each", [3, 30], "cases", |cases| {
        let device = Device::with_hill()?;
        let case = "function(match) match:join() match:start() match:run(5) end";
        let all =
            format!("for i = 1, {cases} do require('kumpu.test').case('case ' .. i, {case}) end");
        device.write("tests/many.lua", all)?;
        device.run("test")?.cost()
    })?;
    feature("`kumpu replay --headless`, 8 bots", [30, 300], "seconds", |seconds| {
        let (device, mut table) =
            (Device::bare()?, running(&game(".")?, Driver::Autopilot, &[], 7, 0)?);
        table.host.record();
        table.run(Duration::from_secs(seconds as u64));
        device.write("match.replay", table.host.take_recording())?;
        to_its_end(&device, "replay match.replay")
    })
}

pub fn shipping() -> Result<()> {
    let devices = [Device::with_megabytes(10)?, Device::with_megabytes(100)?];
    let sized = |megabytes| &devices[usize::from(megabytes == 100)];
    feature("`kumpu pack`", [10, 100], "MB", |it| to_its_end(sized(it), "pack --out game.kumpu"))?;
    feature("`kumpu export linux`", [10, 100], "MB", |size| {
        sized(size).write("runtimes/linux/kumpu-player", fs::read(program("kumpu-player")?)?)?;
        to_its_end(sized(size), "export linux --runtimes runtimes --out out")
    })?;
    for (what, is_cached) in [("to download", false), ("in the cache", true)] {
        feature(&format!("`kumpu join` to the lobby, a game {what}"), [10, 100], "MB", |size| {
            let ((_host, code), theirs) = (sized(size).host(3)?, Device::bare()?);
            let join = || theirs.run(&format!("join {code} --download"));
            if is_cached {
                theirs.run(&format!("join {code} --download --seconds 60"))?.event("joined")?;
            }
            join().and_then(|guest| guest.cost_of("joined", guest.began))
        })?;
    }
    Ok(())
}

pub fn start() -> Result<()> {
    let xvfb = ["-displayfd", "1", "-screen", "0", "1280x720x24"];
    let screen = Process::start(Command::new("Xvfb").args(xvfb))?;
    let display = format!(":{}", screen.lines.recv_timeout(PATIENCE)?.1);
    let to_menu = |device: &Device| {
        let (drawn, mut command) =
            (device.path("widgets"), device.command("play --widgets widgets")?);
        let _ = fs::remove_file(&drawn);
        let window =
            Process::start(command.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY"))?;
        while !drawn.exists() {
            ensure!(window.began.elapsed() < PATIENCE, "the menu never came");
            thread::sleep(Duration::from_millis(2));
        }
        Ok((Cost { time: window.began.elapsed(), memory: window.peak() }, window))
    };
    let (ours, theirs) = (Device::with_hill()?, Device::with_hill()?);
    let menu = typical(5, |_| Ok(to_menu(&ours)?.0))?;
    figure("Start to the menu, with software OpenGL", ms(menu.time), "ms").at_most(1000.0);
    feature("Start to the menu", [10, 100], "MB", |size| {
        let device = Device::with_megabytes(size)?;
        typical(3, |_| Ok(to_menu(&device)?.0))
    })?;
    rest(&to_menu(&ours)?.1)?;

    let lobby = typical(5, |_| {
        let (_host, code) = ours.host(2)?;
        theirs.run(&format!("join {code}")).and_then(|guest| guest.cost_of("joined", guest.began))
    })?;
    figure("`kumpu join CODE` to the lobby", ms(lobby.time), "ms").at_most(500.0);
    feature("`kumpu find` to its last game", [1, 10], "hosts", |count| {
        let _hosts = (0..count).map(|_| ours.host(2)).collect::<Result<Vec<_>>>()?;
        let search = theirs.run("find")?;
        (1..count).try_for_each(|_| search.event("found").map(drop))?;
        search.cost_of("found", search.began)
    })
}

/// What all threads of a program do while nobody touches it.
fn rest(program: &Process) -> Result<()> {
    const WATCHED: Duration = Duration::from_secs(3);
    let totals = || {
        let mut totals = [0.0; 2];
        for thread in fs::read_dir(format!("/proc/{}/task", program.child.id()))? {
            // Nanoseconds on a processor, nanoseconds waiting for one, and turns on one.
            let text = fs::read_to_string(thread?.path().join("schedstat"))?;
            for (total, number) in totals.iter_mut().zip(text.split_whitespace().step_by(2)) {
                *total += number.parse::<f64>()?;
            }
        }
        anyhow::Ok(totals)
    };
    thread::sleep(Duration::from_secs(2));
    let before = totals()?;
    thread::sleep(WATCHED);
    let after = totals()?;
    let rate = |at: usize| (after[at] - before[at]) / WATCHED.as_secs_f64();
    figure("A menu at rest: processor time", rate(0) / 1e7, "%").show();
    figure("A menu at rest: wake-ups", rate(1), "a second").show();
    Ok(())
}

pub fn reload() -> Result<()> {
    let save_to_live = |ours: &Device, lag: u32| {
        let (_host, code) = ours.host(2)?;
        let guest = ours.run(&format!("join {code} --state-every 30 --lag {lag}"))?;
        let rules = fs::read_to_string(ours.path(RULES))?;
        typical(5, |round| {
            guest.event("state")?;
            let began = Instant::now();
            ours.write(RULES, rules.replace("local POKE = ", &format!("local POKE = {round} + ")))?;
            guest.cost_of("reloaded", began)
        })
    };
    for lag in [0, 100] {
        let time = save_to_live(&Device::with_hill()?, lag)?.time;
        let what = format!("Save to live on a guest, at {lag} ms round trip");
        figure(&what, ms(time), "ms").at_most(f64::from(100 + lag / 2));
    }
    feature("Save to live on a guest", [50, 500], "scripts", |scripts| {
        save_to_live(&Device::with_scripts(scripts)?, 0)
    })
}

pub fn takeover() -> Result<()> {
    let device = Device::with_hill()?;
    let cost = typical(3, |_| {
        let (host, code) = device.host(3)?;
        let join = || device.run(&format!("join {code} --state-every 60"));
        let guests = [join()?, join()?];
        guests.iter().chain(&guests).try_for_each(|guest| guest.event("state").map(drop))?;
        let killed = Instant::now();
        drop(host);
        let [first, second] = guests.each_ref().map(|guest| guest.event("host_changed"));
        Ok((first?.0.max(second?.0) - killed).into())
    })?;
    figure("`kill -9` of the host to both guests playing on", ms(cost.time), "ms").at_most(3000.0);
    Ok(())
}
