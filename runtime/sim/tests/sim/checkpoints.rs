use kumpu_sim::{Motion, PlayerId, Sim};
use serde_json::Value as Json;

use crate::game::{Folder, Game, rules};

/// Uses all that a checkpoint must hold: a pile of bodies, a character, timers, dice and behaviours.
pub fn busy() -> Folder {
    let source = "
        rules.state = { rolls = kumpu.list(0), hits = 0, hero = kumpu.entity() }
        function rules.start(game)
            game:spawn({ shape = 'box', body = 'static', size = vec(40, 1, 40) })
            game:spawn({ shape = 'box', body = 'kinematic', size = vec(6, 1, 1), position = vec(0, 1, 0), angular_velocity = vec(0, 1, 0) })
            game.state.hero = game:spawn({ shape = 'capsule', size = vec(1, 2, 1), body = 'character', position = vec(-5, 2, 0) })
            rules.drop(game)
        end
        function rules.drop(game)
            table.insert(game.state.rolls, math.random(1000))
            local shape = ({ 'box', 'sphere', 'cone' })[math.random(3)]
            game:spawn({ shape = shape, position = vec(math.random(), 5, math.random()), behaviour = 'b', fast = true })
            game:after(math.random() / 5, 'drop')
        end
        function rules.control(game) game.state.hero:move(vec(math.random() / 30, -0.1, 0)) end";
    let behaviour = "return { state = { bumps = 0 }, contact = function(game, self)
        game.state.hits += 1
        self.state.bumps += 1
        if self.state.bumps > 8 then self:destroy() end
    end }";
    rules(source).with("scripts/b.lua", behaviour)
}

fn everything(game: &Game) -> (Json, Vec<Motion>) {
    let state = game.sim.state().borrow();
    (state.json_for(Some(PlayerId(1))), state.entities.iter().map(|entity| entity.motion).collect())
}

#[test]
fn a_checkpoint_replays_bit_for_bit_here_and_in_a_fresh_vm() {
    let mut game = busy().start();
    for ticks in [1, 100, 137] {
        let checkpoint = game.run(ticks).sim.checkpoint();
        let first = everything(game.run(90));
        for sim in [None, Some(busy().load().unwrap())] {
            if let Some(sim) = sim {
                game.sim = sim;
            }
            game.sim.restore(checkpoint.clone()).unwrap();
            assert!(everything(game.run(90)) == first, "after {ticks} ticks");
        }
    }
    assert!(game.state()["hits"].as_u64() > Some(100));
}

#[test]
fn a_reload_that_changes_no_rule_changes_no_outcome() {
    let (mut plain, mut reloaded) = (busy().start(), busy().start());
    for save in 0..8 {
        reloaded.run(40).reload(busy().with("scripts/note.lua", format!("-- {save}"))).unwrap();
    }
    assert!(everything(reloaded.run(40)) == everything(plain.run(360)));
}

#[test]
fn the_seed_decides_the_dice() {
    let rolls = |seed| {
        let mut game = busy().start();
        Sim::start(&mut game.sim, [seed; 32]);
        game.run(60).state()["rolls"].take()
    };
    assert!(rolls(1) == rolls(1) && rolls(1) != rolls(2));
}
