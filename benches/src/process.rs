//! One of the real programs, running.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use crate::support::memory;
use crate::table::Cost;

pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn program(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

/// A process that is killed with this value, and the lines that it prints, each with when it came.
pub struct Process {
    pub child: Child,
    pub began: Instant,
    pub lines: Receiver<(Instant, String)>,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let (began, (sender, lines)) = (Instant::now(), channel());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(child.stdout.take().context("it was piped")?);
        thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|it| sender.send((Instant::now(), it)))
        });
        Ok(Self { child, began, lines })
    }

    pub fn event(&self, name: &str) -> Result<(Instant, Json)> {
        loop {
            let line = self.lines.recv_timeout(PATIENCE);
            let (at, line) = line.with_context(|| format!("no '{name}' event came"))?;
            let event: Json = serde_json::from_str(&line)?;
            if event["event"] == name {
                return Ok((at, event));
            }
        }
    }

    /// The time from `since` to the next such event, and the most memory so far.
    pub fn cost_of(&self, event: &str, since: Instant) -> Result<Cost> {
        Ok(Cost { time: self.event(event)?.0 - since, memory: self.peak() })
    }

    pub fn peak(&self) -> Option<u64> {
        memory(self.child.id(), "VmHWM").ok()
    }

    /// Waits for it to succeed. Its memory can be read only while it lives.
    pub fn cost(mut self) -> Result<Cost> {
        let mut memory = None;
        while self.child.try_wait()?.is_none() {
            ensure!(self.began.elapsed() < PATIENCE, "it never ended");
            memory = self.peak().or(memory);
            thread::sleep(Duration::from_millis(1));
        }
        let time = self.began.elapsed();
        ensure!(self.child.wait()?.success(), "it failed: {:?}", self.lines.iter().last());
        Ok(Cost { time, memory })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
