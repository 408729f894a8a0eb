//! A match that goes on from its bequest, with no network in between.

use std::sync::Arc;

use kumpu_sim::{EntityId, Options, PlayerId, Sim, Tick, Value, Vec3};
use proptest::prelude::*;

use crate::checkpoints::busy;
use crate::game::{Game, assert_near, rules};
use crate::levels::{floor, level};

fn inherit(game: &Game, bequest: &Value) -> Result<Sim, kumpu_pack::Problem> {
    Sim::inherit(game.sim.version(), &Options::default(), bequest, Tick(5_000), [9; 32])
}

impl Game {
    fn pass_on(&mut self) -> &mut Self {
        assert!(self.sim.can_pass_on());
        self.sim = inherit(self, &self.sim.bequest()).unwrap();
        self.next.replies.clear();
        self
    }
}

#[test]
fn the_heir_has_the_fields_players_entities_and_time_and_bodies_keep_moving() {
    let mut game = busy().start();
    let (json, before) = (game.run(100).json(), game.sim.state().borrow().clone());
    let after = game.pass_on().sim.state().borrow().clone();
    assert_eq!((game.json(), after.time, after.beat()), (json, before.time, Tick(5_000)));
    for (is, was) in after.entities.iter().zip(before.entities.iter()) {
        let fields =
            |it: &kumpu_sim::Entity| (it.id, it.traits.clone(), it.script.clone().map(|s| s.state));
        assert_eq!(fields(is), fields(was));
        assert_near(is.motion.position, was.motion.position.into(), 0.001);
        assert_near(is.motion.velocity, was.motion.velocity.into(), 0.01);
        assert!(is.motion.rotation.angle_between(was.motion.rotation) < 0.01);
    }
    let falling = before.entities.iter().last().unwrap();
    let height =
        game.run(5).sim.state().borrow().entities.get(falling.id).unwrap().motion.position.y;
    assert!(height < falling.motion.position.y - 0.03);
}

#[test]
fn timers_go_on_ids_are_new_and_so_are_the_dice() {
    let folder = rules(
        "rules.state = { timer = 0 }
        function rules.start(game) game:after(0.5, 'ring', { game:spawn({ name = 'a' }) }) game.state.timer = game:after(0.6, 'ring') end
        function rules.ring(game, list)
            game:cancel(game.state.timer)
            print(game.tick, list[1].name, game:after(9, 'start') > game.state.timer)
            print(game:spawn({}).id) print(math.random())
        end",
    );
    let (mut old, mut heir) = (folder.clone().start(), folder.start());
    let (old, new) = (&old.run(60).prints, &heir.run(10).pass_on().run(50).prints);
    assert_eq!((new.len(), &*new[0], &*old[0]), (3, "31 a true", "31 a true"));
    assert!(new[1].parse::<u32>().unwrap() > 100_000 && new[2] != old[2]);
}

#[test]
fn what_was_touching_does_not_touch_anew() {
    let mut game = rules(
        "function rules.start(game)
            game:spawn({ shape = 'box', body = 'static', sensor = true, size = vec(4, 4, 4), behaviour = 'b' })
            game:spawn({ shape = 'box', name = 'box', position = vec(0, 0.5, 0), behaviour = 'c' })
            game:after(1, 'leave_zone')
        end
        function rules.leave_zone(game) game:find('box'):teleport(vec(9, 5, 0)) end",
    )
    .with_level(&level([floor(0.0)]))
    .with("scripts/b.lua", "return { trigger = function() print('in') end, trigger_end = function() print('out') end }")
    .with("scripts/c.lua", "return { contact = function() print('bump') end }")
    .start();
    assert_eq!(game.run(30).said(), "bump, in");
    assert_eq!(game.pass_on().pass_on().run(30).said(), "");
    assert_eq!(game.pass_on().run(5).said(), "out");
}

#[test]
fn a_sleeping_field_wakes_and_a_waiting_handler_is_answered_without_a_write() {
    let mut game = rules(
        "rules.state = { old = { n = 0 } } function rules.show(game, n) print(n) end
        function rules.start(game) game.state.old.n = 7 game.saved:add('k', 1, 'show') end",
    )
    .start();
    game.run(1).edit("old = { n", "other = { n").unwrap().pass_on();
    assert_eq!(game.run(3).said(), "1");
    assert_eq!(game.edit("other = { n", "old = { n").unwrap().state()["old"]["n"], 7);
}

#[test]
fn a_match_with_anything_hidden_has_no_heir() {
    let secret = "{ x = require('kumpu').number({ to = 'owner' }) }";
    let chest = format!("return {{ state = {secret} }}");
    for source in [
        &format!("rules.state = {secret}"),
        &format!("rules.player = {secret}"),
        "function rules.visible() end",
        "function rules.start(game) game:spawn({ behaviour = 'chest' }) end",
    ] {
        let mut game = rules(source).with("scripts/chest.lua", &*chest).start();
        assert!(!game.run(1).sim.can_pass_on(), "{source}");
    }
    let source = format!("rules.state = {secret} function rules.start(game) game.state.x = 5 end");
    let mut game = rules(&source).start();
    assert!(!game.run(1).edit(secret, "{ y = 0 }").unwrap().sim.can_pass_on());
}

#[test]
fn a_match_at_rest_changes_only_the_head_of_its_bequest() {
    let source =
        "function rules.start(game) game:spawn({ shape = 'box', position = vec(0, 1, 0) }) end";
    let mut game = rules(source).with_level(&level([floor(0.0)])).start();
    assert_eq!(game.run(400).sim.bequest().items()[1..], game.run(60).sim.bequest().items()[1..]);
}

/// `value` with its `at`th part, counted depth first, changed as `how` says.
fn spoil(value: &Value, at: &mut usize, how: &(Value, usize, u8)) -> Value {
    *at = at.wrapping_sub(1);
    let is_here = *at == 0;
    let mut inside = |part: &Value| spoil(part, at, how);
    match value {
        Value::Text(text) if is_here && how.1 < text.chars().count() => {
            let swap = |(at, was)| if at == how.1 { how.2.into() } else { was };
            text.chars().enumerate().map(swap).collect::<String>().as_str().into()
        }
        _ if is_here => how.0.clone(),
        Value::List(items) => Value::List(Arc::new(items.iter().map(inside).collect())),
        Value::Record(items) => Value::Record(Arc::new(items.iter().map(inside).collect())),
        Value::Map(entries) => {
            Value::Map(Arc::new(entries.iter().map(|(k, v)| (inside(k), inside(v))).collect()))
        }
        _ => value.clone(),
    }
}

#[test]
fn a_spoilt_bequest_is_refused_or_gives_a_match_that_runs() {
    let mut game = busy().start();
    let (bequest, mut parts) = (game.run(25).sim.bequest(), 0_usize);
    bequest.walk(&mut |_| parts += 1);
    let odd = prop::sample::select(vec![
        Value::Nil,
        Value::Number(-1.0),
        Value::Number(1e300),
        Value::Number(f64::NAN),
        Value::Vector(Vec3::splat(3e38)),
        Value::Entity(EntityId(0)),
        Value::Entity(EntityId(u32::MAX)),
        Value::Player(PlayerId(0)),
        Value::Record(Arc::default()),
        Value::List(Arc::new(vec![Value::Nil])),
        "x".into(),
    ]);
    let config = ProptestConfig {
        cases: 600,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(mut at in 1..=parts, how in (odd, 0..60_usize, any::<u8>()))| {
        if let Ok(mut sim) = inherit(&game, &spoil(&bequest, &mut at, &how)) {
            (0..3).for_each(|_| sim.step(&Default::default()));
            let state = sim.state().borrow();
            prop_assert!(state.entities.iter().all(|entity| entity.motion.position.is_finite()));
            prop_assert!(state.to_json()["state"]["hits"].is_number());
        }
    });
    assert!(inherit(&game, &Value::Nil).err().unwrap().message.contains("not valid"));
}
