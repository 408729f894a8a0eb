//! What a guest asks for, and how little of it is trusted.

use kumpu_sim::{EntityId, Input, Latch, PlayerId, Value, Vec3};

use crate::game::{Game, rules};

fn table(entries: &[(&str, Value)]) -> Value {
    Value::map(entries.iter().map(|(key, value)| ((*key).into(), value.clone())).collect())
}

fn shop() -> Game {
    let mut game = rules(
        "rules.rpc = {
            buy = { args = { kumpu.enum({ 'hat' }), kumpu.number({ min = 1, max = 5 }) },
                run = function(game, player, what, count) print(player.name, what, count) end },
            aim = { args = { way = kumpu.vector({ max = 1 }), at = kumpu.entity() },
                run = function(game, player, args) print(args.way.x, args.at) end },
        }",
    )
    .start();
    game.run(1);
    game
}

#[test]
fn an_rpc_gets_its_sender_and_its_declared_arguments() {
    let aim = table(&[("way", Value::Vector(Vec3::X)), ("at", Value::Entity(EntityId(99)))]);
    let mut game = shop();
    game.call(2, "buy", &["hat".into(), Value::Number(5.0)]).call(1, "aim", &[aim]);
    assert_eq!(game.run(2).said(), "P2 hat 5, 1 nil");
}

#[test]
fn an_rpc_that_breaks_its_declaration_never_reaches_lua() {
    let (mut game, hat, way) = (shop(), Value::from("hat"), |v| ("way", Value::Vector(v)));
    for count in [Value::Number(6.0), Value::Number(f64::NAN), "1".into(), Value::Nil] {
        game.call(1, "buy", &[hat.clone(), count]);
    }
    for args in [
        vec![way(Vec3::splat(1.0))],
        vec![way(Vec3::NAN)],
        vec![],
        vec![way(Vec3::X), ("x", Value::Nil)],
    ] {
        game.call(1, "aim", &[table(&args)]);
    }
    let one = Value::Number(1.0);
    game.call(1, "buy", &["cap".into(), one.clone()]).call(
        1,
        "buy",
        &[hat.clone(), one.clone(), one.clone()],
    );
    game.call(1, "sell", &[]).call(9, "buy", &[hat, one]);
    assert_eq!(game.run(1).said(), "");
}

struct Pad(Game, Latch);

impl Pad {
    fn new() -> Self {
        let source = "rules.input = { run = kumpu.number({ max = 1 }), jump = kumpu.number({ pulse = true }) }
            function rules.control(game, player)
                if player.seat == 1 then print(player.input.run .. '/' .. player.input.jump) end
            end";
        Self(rules(source).start(), Latch::default())
    }

    fn press(&mut self, run: f64, jump: f64) {
        let table = table(&[("run", Value::Number(run)), ("jump", Value::Number(jump))]);
        self.1.put(&Input::from_table(&self.0.sim.schema().input, &table).unwrap());
    }

    fn play(&mut self, ticks: u32, silent: bool) -> String {
        for _ in 0..ticks {
            self.0.next.inputs =
                vec![(PlayerId(1), self.1.take(&self.0.sim.schema().input, silent))];
            self.0.run(1);
        }
        self.0.said()
    }
}

#[test]
fn held_input_is_clamped_and_holds_until_silence() {
    let mut pad = Pad::new();
    pad.press(9.0, 0.0);
    assert_eq!((pad.play(2, false), pad.play(1, true)), ("1/0, 1/0".into(), "0/0".into()));
}

#[test]
fn each_pulse_gets_exactly_one_tick_however_late() {
    let mut pad = Pad::new();
    [1.0, 2.0, 0.0].into_iter().for_each(|jump| pad.press(0.0, jump));
    assert_eq!(pad.play(4, true), "0/1, 0/2, 0/0, 0/0");
}

#[test]
fn input_that_names_something_gone_reads_nil() {
    let mut game = rules(
        "rules.input = { target = kumpu.entity() }
        function rules.start(game) game:spawn({}) end
        function rules.tick(game)
            local target = game.players[1].input.target
            print(target, game.players[2].input.target)
            if target then target:destroy() end
        end",
    )
    .start();
    let naming = |id| Value::Record(vec![Value::Entity(EntityId(id))].into());
    game.next.inputs = vec![(PlayerId(1), naming(1)), (PlayerId(2), naming(99))];
    assert_eq!(game.run(2).said(), "entity 1 nil, nil nil");
}

#[test]
fn input_that_is_not_a_number_or_not_declared_is_refused() {
    let mut pad = Pad::new();
    let held =
        [("run", Value::Number(f64::NAN)), ("jump", Value::Number(5.0)), ("fly", Value::Nil)];
    let held = held.map(|(name, value)| (name.into(), value)).to_vec();
    pad.1.put(&Input { held, pulses: vec![("jump".into(), Value::Number(f64::INFINITY))] });
    assert_eq!(pad.play(2, false), "0/0, 0/0");
}
