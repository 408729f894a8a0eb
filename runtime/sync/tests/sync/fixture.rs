//! A table with a game whose files a test can edit.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

pub use kumpu_net::Link;
use kumpu_pack::{NoScenes, Problem, Version};
use kumpu_sim::{Input, Options, Output, Request, State, Value};
use kumpu_sync::table::Table;
pub use kumpu_sync::{Driver, Ending, Notice, Peer, SeatWish};
pub use serde_json::{Value as Json, json};

pub const RULES: &str = "scripts/rules.lua";
pub const BOT: &str = "scripts/bot.lua";
pub const MANIFEST: &str = "game.toml";

/// Balls on a plane, which their players poke.
pub const BALLS: &str = r#"
local kumpu = require("kumpu")
local STEP = 1
local rules = {
  state = { step = 0, ticks = 0 },
  player = { ball = kumpu.entity(), pokes = 0, calls = 0 },
  input = { poke = kumpu.vector({ max = 1, pulse = true }), steer = kumpu.vector({ max = 1 }) },
  rpc = {},
}
function rules.join(game, player)
  player.ball = game:spawn({
    shape = "sphere", owner = player, position = vec(3 * player.seat, 0.5, 0),
    lock_position = "y", lock_rotation = true, damping = 1, restitution = 0.5,
  })
end
function rules.control(game, player, dt)
  if player.input.poke ~= vector.zero then player.pokes += 1 end
  player.ball:push(player.input.poke * 5 + player.input.steer * dt * 5)
end
function rules.tick(game)
  game.state.step = STEP
  game.state.ticks += 1
end
rules.rpc.count = { rate = 1000, run = function(game, player) player.calls += 1 end }
return rules
"#;

pub fn seconds(seconds: impl Into<f64>) -> Duration {
    Duration::from_secs_f64(seconds.into())
}

pub fn person(name: &str) -> Vec<SeatWish> {
    vec![SeatWish { name: name.into(), driver: Driver::Person }]
}

pub fn autopilot(name: &str) -> Vec<SeatWish> {
    vec![SeatWish { name: name.into(), driver: Driver::Autopilot }]
}

pub fn slow_link(lag_ms: u64) -> Link {
    Link { lag: Duration::from_millis(lag_ms), ..Link::default() }
}

pub fn dead_link() -> Link {
    Link { loss: 1.0, ..Link::default() }
}

pub fn pulse(name: &str, value: Value) -> Input {
    Input { pulses: vec![(name.into(), value)], ..Input::default() }
}

pub fn held(name: &str, value: Value) -> Input {
    Input { held: vec![(name.into(), value)], ..Input::default() }
}

pub struct Match {
    table: Table,
    files: BTreeMap<String, Vec<u8>>,
}

impl Match {
    pub fn lobby(files: &[(&str, &str)]) -> Self {
        Self::seeded(files, 1)
    }

    pub fn seeded(files: &[(&str, &str)], seed: u64) -> Self {
        let files = sources(files);
        Self {
            table: Table::new(assemble(&files), Options::default(), person("Host"), seed).unwrap(),
            files,
        }
    }

    /// A running match with a guest on each link.
    pub fn running(files: &[(&str, &str)], links: &[Link]) -> Self {
        Self::lobby(files).start(links)
    }

    pub fn start(mut self, links: &[Link]) -> Self {
        let seats = if self.files.contains_key(BOT) { autopilot } else { person };
        for &link in links {
            self.join(seats("Guest"), link);
        }
        self.until("all are seated", |game| {
            game.guests.iter().all(|place| place.guest.lobby().is_some())
        });
        let now = self.now;
        self.host.start(now);
        self.until("all have the match", |game| {
            game.guests.iter_mut().all(|place| place.guest.state().is_some())
        });
        self
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, done: impl FnMut(&mut Table) -> bool) {
        assert!(self.table.run_until(seconds(20), done), "it never came about that {what}");
    }

    pub fn version(&self) -> Arc<Version> {
        assemble(&self.files)
    }

    pub fn write(&mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Result<(), Problem> {
        self.files.insert(path.into(), bytes.into());
        self.table.host.reload(assemble(&self.files))
    }

    pub fn edit(&mut self, path: &str, from: &str, to: &str) -> Result<(), Problem> {
        let text = String::from_utf8(self.files[path].clone()).unwrap();
        assert!(text.contains(from), "{path} has no {from}");
        self.write(path, text.replace(from, to))
    }

    pub fn call(&mut self, guest: usize, name: &str, args: Vec<Value>) {
        self.table.guests[guest]
            .guest
            .request(self.table.now, Request::Call { name: name.into(), args });
    }

    pub fn host_state(&self) -> State {
        self.host.state().borrow().clone()
    }

    /// What the host has sent this guest.
    pub fn guest_state(&mut self, guest: usize) -> State {
        self.guests[guest].guest.state().expect("the guest is in the match")
    }

    /// What this guest draws now.
    pub fn screen(&mut self, guest: usize) -> State {
        let sight = self.table.guests[guest]
            .guest
            .sight(self.table.now)
            .expect("the guest is in the match");
        sight.state.borrow().clone()
    }

    /// The fields of a guest's player in `state`.
    pub fn fields(&self, state: &State, guest: usize) -> Json {
        let (me, json) = (self.guests[guest].guest.me().unwrap(), state.to_json());
        json["players"].as_array().unwrap().iter().find(|player| player["id"] == me.0).unwrap()["fields"].clone()
    }

    pub fn on_host(&self, guest: usize) -> Json {
        self.fields(&self.host_state(), guest)
    }
}

/// These files, and a manifest unless they have one.
fn sources(files: &[(&str, &str)]) -> BTreeMap<String, Vec<u8>> {
    let files = [(MANIFEST, "name = \"Test\"\n")].iter().chain(files);
    files.map(|(path, text)| (path.to_string(), text.as_bytes().to_vec())).collect()
}

pub fn version(files: &[(&str, &str)]) -> Arc<Version> {
    assemble(&sources(files))
}

fn assemble(files: &BTreeMap<String, Vec<u8>>) -> Arc<Version> {
    Arc::new(Version::from_sources(files.clone(), &mut NoScenes).unwrap())
}

pub fn prints(notices: &[Notice]) -> Vec<&str> {
    notices
        .iter()
        .filter_map(|notice| {
            if let Notice::Output(Output::Print { text, .. }) = notice {
                Some(&**text)
            } else {
                None
            }
        })
        .collect()
}

pub fn errors(notices: &[Notice]) -> Vec<String> {
    let error = |notice: &Notice| {
        if let Notice::Output(Output::Error(problem)) = notice {
            Some(problem.to_string())
        } else {
            None
        }
    };
    notices.iter().filter_map(error).collect()
}

pub fn ending(notices: &[Notice]) -> Option<Ending> {
    notices.iter().find_map(|notice| {
        if let Notice::Ended(ending) = notice { Some(ending.clone()) } else { None }
    })
}

/// The furthest that any entity of `state` is from where the host has it, in metres and degrees.
pub fn worst_error(host: &State, state: &State) -> (f32, f32) {
    let ids = |state: &State| state.entities.iter().map(|entity| entity.id).collect::<Vec<_>>();
    assert_eq!(ids(host), ids(state));
    host.entities.iter().zip(state.entities.iter()).fold((0.0, 0.0), |(metres, degrees), (a, b)| {
        let (a, b) = (a.motion, b.motion);
        let turn =
            2.0 * (a.rotation * b.rotation.inverse()).xyz().length().min(1.0).asin().to_degrees();
        (a.position.distance(b.position).max(metres), turn.max(degrees))
    })
}

impl Deref for Match {
    type Target = Table;

    fn deref(&self) -> &Table {
        &self.table
    }
}

impl DerefMut for Match {
    fn deref_mut(&mut self) -> &mut Table {
        &mut self.table
    }
}
