//! The real `kumpu` command on the loopback interface: starting, joining and saving.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use crate::support::*;

const PATIENCE: Duration = Duration::from_secs(30);
const ROUNDS: usize = 7;

/// A process that ends with this value, and the lines that it prints, each with when it came.
struct Running {
    child: Child,
    lines: Receiver<(Instant, String)>,
}

impl Running {
    fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (output, (sender, lines)) =
            (BufReader::new(child.stdout.take().context("it was piped")?), channel());
        std::thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send((Instant::now(), line)))
        });
        Ok(Self { child, lines })
    }

    fn event(&self, name: &str) -> Result<(Instant, Json)> {
        loop {
            let (at, line) = self
                .lines
                .recv_timeout(PATIENCE)
                .with_context(|| format!("no '{name}' event came"))?;
            let event: Json = serde_json::from_str(&line)?;
            if event["event"] == name {
                return Ok((at, event));
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn kumpu(args: &[&str], game: impl AsRef<OsStr>, data: &tempfile::TempDir) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?.with_file_name("kumpu"));
    command
        .args(args)
        .arg(game)
        .args(["--bind", "127.0.0.1", "--json", "--data-dir"])
        .arg(data.path());
    Ok(command)
}

/// A headless host, with its icon code.
fn host(game: impl AsRef<OsStr>, data: &tempfile::TempDir) -> Result<(Running, String)> {
    let host = Running::start(kumpu(&["host"], game, data)?.args(["--headless", "--start", "2"]))?;
    let code = host.event("listening")?.1["code"]
        .as_array()
        .context("a code")?
        .iter()
        .filter_map(Json::as_str)
        .collect::<Vec<_>>()
        .join("-");
    Ok((host, code))
}

fn median(mut measure: impl FnMut(usize) -> Result<Duration>) -> Result<f64> {
    Ok(percentile(
        &mut (0..ROUNDS).map(|round| measure(round).map(ms)).collect::<Result<Vec<_>>>()?,
        50,
    ))
}

pub fn start() -> Result<()> {
    let (game, data) = (copy(&*game(".")?)?, [tempfile::tempdir()?, tempfile::tempdir()?]);
    let screen = Running::start(Command::new("Xvfb").args([
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1280x720x24",
    ]))?;
    let display = format!(":{}", screen.lines.recv_timeout(PATIENCE)?.1);
    let menu = median(|round| {
        let (drawn, began) = (data[0].path().join(format!("widgets-{round}")), Instant::now());
        let mut command = kumpu(&["play"], game.path(), &data[0])?;
        let _window = Running::start(
            command
                .env("DISPLAY", &display)
                .env_remove("WAYLAND_DISPLAY")
                .arg("--widgets")
                .arg(&drawn),
        )?;
        while !drawn.exists() {
            ensure!(began.elapsed() < PATIENCE, "the menu never came");
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(began.elapsed())
    })?;
    let lobby = median(|_| {
        let ((_host, code), began) = (host(game.path(), &data[0])?, Instant::now());
        let guest =
            Running::start(kumpu(&["join", &code], game.path(), &data[1])?.arg("--headless"))?;
        Ok(guest.event("joined")?.0 - began)
    })?;
    println!("Median of {ROUNDS}, from the start of the process");
    println!("  to the menu drawn, with software OpenGL: {menu:.0} ms (target 1,000)");
    println!("  `kumpu join CODE` to the lobby: {lobby:.0} ms (target 500)");
    Ok(())
}

pub fn reload() -> Result<()> {
    println!("From writing King of the Hill's rules.lua to a guest running it, median of {ROUNDS}");
    for lag in [0, 100] {
        let (game, data) = (copy(&*game(".")?)?, [tempfile::tempdir()?, tempfile::tempdir()?]);
        let (_host, code) = host(game.path(), &data[0])?;
        let options = ["--headless", "--state-every", "30", "--lag", &lag.to_string()];
        let guest = Running::start(kumpu(&["join", &code], game.path(), &data[1])?.args(options))?;
        let path = game.path().join(kumpu_pack::RULES);
        let rules = std::fs::read_to_string(&path)?;
        let time = median(|round| {
            guest.event("state")?;
            let began = Instant::now();
            std::fs::write(
                &path,
                rules.replace("local POKE = ", &format!("local POKE = {round} + ")),
            )?;
            Ok(guest.event("reloaded")?.0 - began)
        })?;
        println!("  {lag} ms round trip: {time:.0} ms (target {})", 100 + lag / 2);
    }
    Ok(())
}
