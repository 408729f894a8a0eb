//! A match that a test drives a tick at a time.

use std::{collections::BTreeMap, mem, sync::Arc};

use kumpu_level::Level;
use kumpu_pack::{Bake, Files, Problem, RULES, Version};
use kumpu_sim::saved::{Memory, Op, Owner};
use kumpu_sim::{
    Call, Entity, Event, Observer, Options, Output, PlayerId, Sight, Sim, TickInput, Value, Who,
};
use serde_json::Value as Json;

/// A test's scenes are levels already.
struct Unbaked;

impl Bake for Unbaked {
    fn bake(&mut self, files: &Files) -> Result<Vec<(String, Vec<u8>)>, Problem> {
        let scenes = files.iter().filter(|(path, _)| path.ends_with(".rgs"));
        Ok(scenes.map(|(path, file)| (path.clone(), file.bytes.to_vec())).collect())
    }
}

#[derive(Clone)]
pub struct Folder(BTreeMap<String, Vec<u8>>);

/// A game whose rules are `source`, which has `kumpu` and `rules` to hand and starts on line 1.
pub fn rules(source: &str) -> Folder {
    let start = "local kumpu, rules = require('kumpu'), {}";
    let folder = Folder(BTreeMap::new()).with("game.toml", "name = 'Test'\n");
    folder.with(RULES, format!("{start} {source}\nreturn rules"))
}

impl Folder {
    pub fn with(mut self, path: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.0.insert(path.into(), contents.into());
        self
    }

    pub fn with_scene(self, path: &str, level: &Level) -> Self {
        self.with(path, level.to_bytes())
    }

    /// The scene that a match starts in.
    pub fn with_level(self, level: &Level) -> Self {
        let manifest = "name = 'Test'\nscene = 'scenes/main.rgs'\n";
        self.with("game.toml", manifest).with_scene("scenes/main.rgs", level)
    }

    #[track_caller]
    pub fn edited(&self, path: &str, from: &str, to: &str) -> Self {
        let text = str::from_utf8(&self.0[path]).unwrap();
        assert!(text.contains(from), "{path} lacks {from}");
        self.clone().with(path, text.replace(from, to))
    }

    pub fn version(&self) -> Arc<Version> {
        Arc::new(Version::from_sources(self.0.clone(), &mut Unbaked).unwrap())
    }

    pub fn load(&self) -> Result<Sim, Problem> {
        Sim::new(&self.version(), &Options { strict: true, ..Options::default() })
    }

    /// Seats two players. No tick has run.
    #[track_caller]
    pub fn start(self) -> Game {
        let sim = self.load().unwrap();
        self.start_on(sim)
    }

    pub fn start_on(self, mut sim: Sim) -> Game {
        sim.start([7; 32]);
        let (prints, errors, events) = Default::default();
        let next = TickInput { seated: vec![who(1), who(2)], ..TickInput::default() };
        let (store, asks) = Default::default();
        Game { sim, folder: self, next, prints, errors, events, store, asks }
    }
}

pub fn who(id: u32) -> Who {
    let name = format!("P{id}");
    Who { id: PlayerId(id), name, seat: id, is_host: id == 1, is_bot: false, connected: true }
}

pub struct Game {
    pub sim: Sim,
    pub folder: Folder,
    /// What enters the next tick.
    pub next: TickInput,
    pub prints: Vec<String>,
    pub errors: Vec<Problem>,
    pub events: Vec<Event>,
    /// It answers each ask in time for the next tick.
    pub store: Memory,
    pub asks: Vec<Op<PlayerId>>,
}

impl Game {
    /// Runs ticks in which errors are expected.
    pub fn endure(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            self.sim.step(&mem::take(&mut self.next));
            self.collect();
        }
        self
    }

    /// Takes all that a tick has left.
    pub fn collect(&mut self) {
        self.events.extend(self.sim.take_events());
        for ask in self.sim.take_asks() {
            self.asks.push(ask.op.clone());
            let owner = |id: PlayerId| Ok(Owner { key: id.0.to_string(), name: who(id.0).name });
            self.next.replies.push(self.store.answer(ask.rename(owner).unwrap()));
        }
        for output in self.sim.take_output() {
            match output {
                Output::Print { text, .. } => self.prints.push(text.replace('\t', " ")),
                Output::Error(problem) => self.errors.push(problem),
            }
        }
    }

    #[track_caller]
    pub fn run(&mut self, ticks: u32) -> &mut Self {
        assert_eq!(self.endure(ticks).errors, []);
        self
    }

    /// What has been printed since the last call.
    pub fn said(&mut self) -> String {
        mem::take(&mut self.prints).join(", ")
    }

    /// Takes the errors, of which there must be one.
    #[track_caller]
    pub fn expect_error(&mut self, place: &str, words: &str) -> &mut Self {
        let errors = mem::take(&mut self.errors);
        assert_eq!(errors.len(), 1, "expected '{words}', got {errors:?}");
        assert_problem(&errors[0], place, words);
        self
    }

    pub fn call(&mut self, player: u32, name: &str, args: &[Value]) -> &mut Self {
        let (player, name, args) = (PlayerId(player), name.into(), args.to_vec());
        self.next.calls.push(Call { player, name, args });
        self
    }

    pub fn reload(&mut self, folder: Folder) -> Result<&mut Self, Problem> {
        self.sim = self.sim.reload(&folder.version(), Some(&self.next))?;
        self.folder = folder;
        Ok(self)
    }

    #[track_caller]
    pub fn edit(&mut self, from: &str, to: &str) -> Result<&mut Self, Problem> {
        self.reload(self.folder.edited(RULES, from, to))
    }

    pub fn json(&self) -> Json {
        self.sim.state().borrow().to_json()
    }

    pub fn state(&self) -> Json {
        self.json()["state"].take()
    }

    pub fn find(&self, name: &str) -> Option<Entity> {
        self.sim.state().borrow().entities.iter().find(|e| &*e.traits.name == name).cloned()
    }

    #[track_caller]
    pub fn entity(&self, name: &str) -> Entity {
        self.find(name).expect(name)
    }

    pub fn sight(&self, me: Option<u32>) -> Sight {
        Sight { state: self.sim.state().clone(), me: me.map(PlayerId) }
    }

    /// `scripts/bot.lua`, looking at the match from a seat.
    pub fn observer(&self, me: Option<u32>, before: Option<&Observer>) -> Observer {
        let (version, schema) = (self.sim.version(), self.sim.schema());
        let observer =
            Observer::new(version, schema, "scripts/bot.lua", &Options::default(), before).unwrap();
        observer.look(&self.sight(me));
        observer
    }
}

#[track_caller]
pub fn assert_problem(problem: &Problem, place: &str, words: &str) {
    let text = problem.to_string();
    let start = format!("{}{place}: ", if place.contains('/') { "" } else { "scripts/" });
    assert!(text.starts_with(&start) && text.contains(words), "expected {place} '{words}': {text}");
}

#[track_caller]
pub fn assert_near(is: kumpu_sim::Vec3, expected: [f32; 3], within: f32) {
    assert!(is.distance(expected.into()) <= within, "{is} is not near {expected:?}");
}
