//! A guest's run ahead of the host, with no network in between.

use kumpu_sim::{Entity, Output, PlayerId, Sim};

use crate::game::{Folder, Game, rules};

const ME: PlayerId = PlayerId(2);

/// A guest that has the host's state.
pub fn guest_of(host: &Game) -> Sim {
    let mut guest = host.folder.load().unwrap();
    roll_back(&mut guest, host);
    guest
}

fn roll_back(guest: &mut Sim, host: &Game) {
    let mut state = host.sim.state().borrow().adopted_by(guest.schema());
    let own = |e: &Entity| guest.entity(e.id, e.traits.clone()).unwrap().at(e.motion);
    state.entities.replace(state.entities.iter().map(own).collect::<Vec<_>>());
    guest.roll_back(state, |_| true);
}

pub fn predict(guest: &mut Sim, again: bool) -> String {
    guest.predict(vec![(ME, guest.schema().input.default.clone())], again);
    let text = |output| match output {
        Output::Print { text, .. } => text.replace('\t', " "),
        Output::Error(problem) => panic!("{problem}"),
    };
    guest.take_output().into_iter().map(text).collect::<Vec<_>>().join(", ")
}

fn with_behaviours(folder: Folder) -> Folder {
    let platform = "return { predicted = true,
        spawn = function(game, self) self.name = 'n' .. math.random(1e6) end,
        tick = function() print('predicted behaviour') end }";
    let loot = "return {
        spawn = function(game) math.random() game:spawn({}) game:emit('loot') end,
        tick = function() print('behaviour') end }";
    folder.with("scripts/platform.lua", platform).with("scripts/loot.lua", loot)
}

#[test]
fn a_guest_runs_its_own_control_and_predicted_behaviours_alone() {
    let mut host = with_behaviours(rules(
        "function rules.start(game) game:spawn({ behaviour = 'platform' }) game:spawn({ behaviour = 'loot' }) end
        function rules.control(game, player) print('control', player.seat) game:after(0, 'tick') end
        function rules.tick() print('tick') end",
    ))
    .start();
    let mut guest = guest_of(host.run(1));
    assert_eq!(predict(&mut guest, false), "control 2, predicted behaviour");
    assert_eq!(predict(&mut guest, true), "");
}

#[test]
fn control_rolls_and_spawns_the_same_on_a_guest_whatever_only_the_host_does() {
    let mut host = with_behaviours(rules(
        "rules.player = { roll = 0 }
        function rules.control(game, player)
            game:spawn({ behaviour = 'loot' })
            game:spawn({ behaviour = 'platform', tag = 'p' .. player.id .. '/' .. game.tick })
            player.roll = math.random(1e6)
        end
        function rules.tick() math.random() end",
    ))
    .start();
    let mut guest = guest_of(host.run(3));
    predict(&mut guest, true);
    host.run(1);
    let outcome = |sim: &Sim| {
        let state = sim.state().borrow();
        let shot = state.entities.iter().find(|entity| &*entity.traits.tag == "p2/4").unwrap();
        (state.player(ME).unwrap().fields.clone(), shot.key(), shot.traits.name.clone())
    };
    assert_eq!(outcome(&guest), outcome(&host.sim));
    assert!(
        host.events.iter().all(|event| event.by.is_none()),
        "a guest would wait for none of these"
    );
}

#[test]
fn a_rollback_undoes_spawns_destroys_and_writes() {
    let mut host = rules(
        "rules.state = { first = kumpu.entity(), marks = kumpu.list(0) }
        function rules.start(game) game.state.first = game:spawn({ name = 'a' }) game:spawn({ name = 'b' }) end
        function rules.control(game, player)
            if game.tick == 1 then return end
            local names = ''
            for _, entity in game.entities do names ..= entity.name end
            print(names, game.state.first ~= nil, #game.state.marks)
            table.insert(game.state.marks, 1)
            if game.tick == 2 then game.state.first:destroy() game:spawn({ name = 'c' }) end
        end",
    )
    .start();
    let mut guest = guest_of(host.run(1));
    for _ in 0..3 {
        assert_eq!(
            [predict(&mut guest, false), predict(&mut guest, false)],
            ["ab true 0", "bc false 1"]
        );
        roll_back(&mut guest, &host);
    }
}

#[test]
fn a_predicted_entity_draws_the_same_numbers_whichever_others_a_peer_knows() {
    let draws = |first: &str| {
        let source = format!(
            "function rules.start(game) game:spawn({{ {first} }}) game:spawn({{ behaviour = 'dice' }}) end"
        );
        let dice = "return { predicted = true, tick = function() print(math.random(1e9)) end }";
        std::mem::take(&mut rules(&source).with("scripts/dice.lua", dice).start().run(1).prints)
    };
    let (both, alone) = (draws("behaviour = 'dice'"), draws(""));
    assert_ne!(both[0], both[1]);
    assert_eq!(both[1..], alone);
}
