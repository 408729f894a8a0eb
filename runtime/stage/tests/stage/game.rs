//! A match of one player with its view, and no network between them.

use std::sync::Arc;
use std::time::Duration;

use kumpu_frame::{Event, Frame, Input, Instance, Layer, Phase, Vec2, Vec3, Widget};
use kumpu_pack::{NoScenes, Problem, Version};
use kumpu_sim::{Options, Output, PlayerId, Sight, Sim, TickInput, Value, Who};
use kumpu_stage::{Play, Stage, Wishes};

pub const FRAME: Duration = Duration::from_millis(20);
pub const WIDE: Vec2 = Vec2::new(1000.0, 600.0);
pub const TALL: Vec2 = Vec2::new(600.0, 1300.0);
const ME: PlayerId = PlayerId(1);

pub const RULES: &str = r#"
local kumpu = require("kumpu")
return {
  state = { round = 3 },
  player = { ball = kumpu.entity() },
  input = {
    poke = kumpu.vector({ max = 1, pulse = true }),
    move = kumpu.vector({ max = 1 }),
    jump = kumpu.boolean({ pulse = true }),
    run = false,
  },
  rpc = { blast = { args = {}, run = function(game, player) game:emit("blast", player.ball.position) end } },
  join = function(game, player)
    player.ball = game:spawn({ shape = "sphere", body = "kinematic", owner = player, position = vec(8, 0.5, 0) })
  end,
}
"#;

pub fn version(files: &[(&str, &str)]) -> Arc<Version> {
    let usual = [
        ("game.toml", "name = 'Marbles'"),
        ("scripts/rules.lua", RULES),
        ("assets/star.svg", "<svg/>"),
        ("assets/pop.wav", "pop"),
        ("assets/hero.glb", "hero"),
        ("assets/round.ttf", "round"),
    ];
    let files = usual.iter().chain(files).map(|(path, text)| ((*path).into(), (*text).into()));
    Arc::new(Version::from_sources(files, &mut NoScenes).unwrap())
}

/// A `view.lua` in which `body` starts on line 1.
pub fn view(body: &str) -> String {
    format!("local ui, view = require('kumpu.ui'), {{ on = {{}} }} {body}\nreturn view")
}

pub struct Match {
    pub sim: Sim,
    pub now: Duration,
}

impl Match {
    pub fn new(version: &Arc<Version>) -> Self {
        let mut sim = Sim::new(version, &Options::default()).unwrap();
        sim.start([7; 32]);
        let name = "Aino".into();
        let me = Who { id: ME, name, seat: 1, is_host: true, is_bot: false, connected: true };
        sim.step(&TickInput { seated: vec![me], ..TickInput::default() });
        assert_eq!(sim.take_output(), []);
        Self { sim, now: Duration::ZERO }
    }

    pub fn reload(&mut self, version: &Arc<Version>) {
        self.sim = self.sim.reload(version, None).unwrap();
    }

    pub fn draw(&mut self, draw: impl FnOnce(Duration, Play) -> Frame) -> Frame {
        self.now += FRAME;
        let events = self.sim.take_events();
        let sight = Sight { state: self.sim.state().clone(), me: Some(ME) };
        let (version, schema) = (self.sim.version(), self.sim.schema());
        draw(self.now, Play { version, schema, sight: &sight, events: &events })
    }

    pub fn tick(&mut self, calls: &[&str]) {
        let call = |name: &&str| kumpu_sim::Call { player: ME, name: (*name).into(), args: vec![] };
        self.sim
            .step(&TickInput { calls: calls.iter().map(call).collect(), ..TickInput::default() });
        assert_eq!(self.sim.take_output(), []);
    }
}

pub struct Game {
    pub running: Match,
    pub stage: Stage,
    pub screen: Vec2,
    pub frame: Frame,
}

impl Game {
    /// Draws the first frame of a view.
    pub fn new(body: &str) -> Self {
        Self::with_rules(RULES, body)
    }

    pub fn with_rules(rules: &str, body: &str) -> Self {
        Self::of(&version(&[("scripts/rules.lua", rules), ("scripts/view.lua", &view(body))]))
    }

    pub fn of(version: &Arc<Version>) -> Self {
        let (running, stage) = (Match::new(version), Stage::new(&Options::default()));
        let mut game = Self { running, stage, screen: WIDE, frame: Frame::default() };
        game.step([]);
        game
    }

    pub fn save(&mut self, body: &str) {
        self.running.reload(&version(&[("scripts/view.lua", &view(body))]));
        self.step([]);
    }

    /// One frame.
    pub fn step(&mut self, events: impl IntoIterator<Item = Event>) -> Wishes {
        let wishes =
            self.stage.input(&Input { screen: self.screen, events: Vec::from_iter(events) });
        self.frame = self.running.draw(|now, play| self.stage.draw(now, play));
        wishes
    }

    /// What one frame gives to an input of the rules, if that is not its default.
    pub fn input(&mut self, name: &str, events: impl IntoIterator<Item = Event>) -> Option<Value> {
        let input = self.step(events).input?;
        let mut given = input.held.into_iter().chain(input.pulses);
        given.find(|(key, _)| &**key == name).map(|(_, value)| value)
    }

    pub fn press(&mut self, name: &str) -> Wishes {
        self.step(kumpu_stage::press(&self.frame, name).unwrap().events)
    }

    pub fn texts(&self) -> Vec<String> {
        kumpu_stage::texts(&self.frame)
    }

    pub fn widget(&self, name: &str) -> &Widget {
        named(&self.frame, name)
    }

    pub fn instances(&self) -> &[Instance] {
        &self.frame.world.as_ref().unwrap().instances
    }

    /// Fails on an error.
    pub fn prints(&mut self) -> Vec<String> {
        let print = |line| match line {
            Output::Print { text, .. } => text,
            Output::Error(problem) => panic!("{problem}"),
        };
        self.stage.take_output().into_iter().map(print).collect()
    }

    pub fn errors(&mut self) -> Vec<Problem> {
        let error = |line| match line {
            Output::Error(problem) => Some(problem),
            Output::Print { .. } => None,
        };
        self.stage.take_output().into_iter().filter_map(error).collect()
    }
}

pub fn widgets(layer: &Layer) -> Vec<&Widget> {
    let mut all = vec![&layer.root];
    let mut done = 0;
    while let Some(widget) = all.get(done) {
        all.extend(&widget.children);
        done += 1;
    }
    all
}

pub fn named<'a>(frame: &'a Frame, name: &str) -> &'a Widget {
    let found = frame.layers.iter().flat_map(widgets).find(|it| it.name.as_deref() == Some(name));
    found.unwrap_or_else(|| panic!("no widget has the id {name}"))
}

pub fn key(name: &str, down: bool) -> Event {
    Event::Button { name: name.into(), down }
}

pub fn tap_key(name: &str) -> [Event; 2] {
    [key(name, true), key(name, false)]
}

pub fn finger(id: u64, phase: Phase, x: f32, y: f32) -> Event {
    Event::Pointer { id, phase, position: Vec2::new(x, y) }
}

#[track_caller]
pub fn assert_near(got: Vec3, expected: [f32; 3]) {
    assert!(got.abs_diff_eq(expected.into(), 2e-3), "got {got}, expected {expected:?}");
}

#[track_caller]
pub fn assert_vector(got: Option<Value>, expected: [f32; 3]) {
    let Some(Value::Vector(got)) = got else { panic!("got {got:?}, expected {expected:?}") };
    assert_near(got, expected);
}
