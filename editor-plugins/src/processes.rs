//! A match as processes of the `kumpu` command: a host, and a window for each guest.
//!
//! Each ends when its standard input does, so none outlives the editor even if that is killed.

use std::io::{self, BufRead, BufReader, Read};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use fyrox::core::{log::Log, parking_lot::Mutex};
use serde_json::Value;

/// How long a process may take over its goodbyes.
const GRACE: Duration = Duration::from_secs(3);

const HOST: &str = "Host";
/// Small enough to see several windows at once.
const SHARED_SCREEN: &str = "680x420";

/// How Play starts the game.
#[derive(Clone, Debug)]
pub struct Launcher {
    /// The `kumpu` command.
    pub program: PathBuf,
    /// The one address that the match may use.
    pub bind: Option<IpAddr>,
}

pub struct Setup {
    pub scene: String,
    pub guests: u32,
    pub bots: u32,
    /// Of each guest's link, in milliseconds and percent.
    pub lag: u32,
    pub loss: u32,
}

/// Ends when it is dropped.
pub struct Match(Arc<Crew>);

struct Crew {
    launcher: Launcher,
    setup: Setup,
    /// The host comes first. `None` once the match is stopped.
    children: Mutex<Option<Vec<Child>>>,
}

impl Match {
    pub fn start(launcher: &Launcher, setup: Setup) -> io::Result<Self> {
        let children = Mutex::new(Some(Vec::new()));
        let crew = Arc::new(Crew { launcher: launcher.clone(), setup, children });
        let Setup { scene, guests, bots, .. } = &crew.setup;
        let (seats, bots) = ((1 + guests + bots).to_string(), bots.to_string());
        let host = ["host", ".", "--port", "0", "--override-scene", scene];
        crew.spawn(HOST, &[&host[..], &["--start", &seats, "--bots", &bots]].concat())?;
        Log::info(format!("Playing {scene}."));
        Ok(Self(crew))
    }

    pub fn is_over(&self) -> bool {
        let mut children = self.0.children.lock();
        !children.iter_mut().flatten().next().is_some_and(is_running)
    }
}

impl Drop for Match {
    fn drop(&mut self) {
        let mut children = self.0.children.lock().take().unwrap_or_default();
        children.iter_mut().for_each(|child| drop(child.stdin.take()));
        thread::spawn(move || {
            let deadline = Instant::now() + GRACE;
            while Instant::now() < deadline && children.iter_mut().any(is_running) {
                thread::sleep(Duration::from_millis(50));
            }
            for mut child in children {
                Log::verify(child.kill().and_then(|()| child.wait()));
            }
            Log::info("The match has ended.");
        });
    }
}

impl Crew {
    fn spawn(self: &Arc<Self>, name: &str, args: &[&str]) -> io::Result<()> {
        let mut children = self.children.lock();
        let Some(children) = children.as_mut() else { return Ok(()) };
        let mut command = Command::new(&self.launcher.program);
        command.args(args).args(["--name", name, "--json", "--end-with-stdin"]);
        if self.setup.guests > 0 {
            command.args(["--size", SHARED_SCREEN]);
        }
        if let Some(address) = self.launcher.bind {
            command.arg("--bind").arg(address.to_string());
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let (crew, who) = (self.clone(), name.to_owned());
        each_line(child.stdout.take(), move |line| crew.report(&who, &line));
        let who = name.to_owned();
        each_line(child.stderr.take(), move |line| Log::warn(format!("{who}: {line}")));
        children.push(child);
        Ok(())
    }

    fn report(self: &Arc<Self>, who: &str, line: &str) {
        let event: Value = serde_json::from_str(line).unwrap_or_default();
        let text = |field: &str| event[field].as_str().unwrap_or_default();
        let line = event["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        let place = format!("{who}: {}{line}", text("file"));
        match text("event") {
            "listening" => self.seat_guests(event["port"].as_u64().unwrap_or(0) as u16),
            "print" => Log::info(format!("{place}: {}", text("text"))),
            what @ ("joined" | "left") if who == HOST => {
                Log::info(format!("{} {what}.", text("name")))
            }
            "reloaded" => Log::info(format!("{who}: reloaded.")),
            "error" => Log::err(format!("{who}: {}", text("message"))),
            "script_error" => {
                Log::err(format!("{place}: {}", text("message")));
            }
            _ => {}
        }
    }

    fn seat_guests(self: &Arc<Self>, port: u16) {
        let bound = self.launcher.bind.filter(|address| !address.is_unspecified());
        let host = SocketAddr::new(bound.unwrap_or(Ipv4Addr::LOCALHOST.into()), port).to_string();
        let (lag, loss) = (self.setup.lag.to_string(), self.setup.loss.to_string());
        for guest in 1..=self.setup.guests {
            let args = ["join", &host, ".", "--download", "--lag", &lag, "--loss", &loss];
            Log::verify(self.spawn(&format!("Guest {guest}"), &args));
        }
    }
}

fn is_running(child: &mut Child) -> bool {
    matches!(child.try_wait(), Ok(None))
}

fn each_line(pipe: Option<impl Read + Send + 'static>, take: impl FnMut(String) + Send + 'static) {
    if let Some(pipe) = pipe {
        thread::spawn(move || BufReader::new(pipe).lines().map_while(Result::ok).for_each(take));
    }
}
