//! A command that runs with `--json`, and the events that it has printed.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::Value;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// It is killed when it is dropped.
pub struct Process {
    child: Child,
    lines: Receiver<String>,
    /// All that has been read so far.
    pub events: Vec<Value>,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let command = command.arg("--json").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { child, lines, events: Vec::new() }
    }

    /// Waits for the next event of this kind.
    #[track_caller]
    pub fn next(&mut self, kind: &str) -> Value {
        self.next_where(kind, |_| true)
    }

    #[track_caller]
    pub fn next_where(&mut self, kind: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + PATIENCE;
        while let Some(event) = self.read(deadline) {
            if event["event"] == kind && wanted(&event) {
                return event;
            }
        }
        panic!("it ended with no such `{kind}`, after:\n{}", self.tail());
    }

    /// The events of this kind that have been read so far.
    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["event"] == kind).collect()
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.pid());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// Reads to the end.
    #[track_caller]
    pub fn finish(&mut self) -> ExitStatus {
        let deadline = Instant::now() + PATIENCE;
        while self.read(deadline).is_some() {}
        self.child.wait().unwrap()
    }

    #[track_caller]
    pub fn succeeds(&mut self) {
        assert!(self.finish().success(), "it failed, after:\n{}", self.tail());
    }

    /// Returns the message of its `error`.
    #[track_caller]
    pub fn fails(&mut self) -> String {
        assert!(!self.finish().success(), "it succeeded, after:\n{}", self.tail());
        let [error] = self.all("error")[..] else { panic!("not one error in:\n{}", self.tail()) };
        error["message"].as_str().unwrap().to_owned()
    }

    /// Asks it to leave, and returns the summary that must be its last line.
    #[track_caller]
    pub fn stop(&mut self) -> Value {
        self.signal("TERM");
        self.summary()
    }

    #[track_caller]
    pub fn summary(&mut self) -> Value {
        self.succeeds();
        let last = self.events.last().unwrap();
        assert_eq!(last["event"], "summary");
        last.clone()
    }

    #[track_caller]
    fn read(&mut self, deadline: Instant) -> Option<Value> {
        let line = match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            Ok(line) if Instant::now() < deadline => line,
            Err(RecvTimeoutError::Disconnected) => return None,
            _ => panic!("it took too long, after:\n{}", self.tail()),
        };
        let Ok(event) = serde_json::from_str::<Value>(&line) else { panic!("not JSON: {line}") };
        self.events.push(event.clone());
        Some(event)
    }

    /// What happened, less the many states before the last.
    fn tail(&self) -> String {
        let others = self.events.iter().filter(|event| event["event"] != "state");
        others.chain(self.all("state").pop()).map(|event| format!("{event}\n")).collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
