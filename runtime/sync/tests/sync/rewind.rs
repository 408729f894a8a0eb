use kumpu_sim::{Value, Vec3};

use crate::fixture::*;

#[test]
fn a_rewind_takes_every_screen_back_under_the_new_rules() {
    let mut game = Match::running(&[(RULES, BALLS)], &[Link::bad_wifi(); 2]);
    game.host.keep_history();
    game.run(seconds(40));
    assert_eq!(game.host.rewindable(), seconds(30));
    let then = game.host_state();
    game.run(seconds(1));

    let now = game.now;
    game.guests[1].guest.leave(now);
    game.guests[0].guest.input(pulse("poke", Value::Vector(Vec3::Z)));
    let late = game.join(person("Late"), Link::bad_wifi());
    game.run(seconds(8));
    game.edit(RULES, "STEP = 1", "STEP = 3").unwrap();
    let newest = game.host_state().entities.iter().map(|entity| entity.id).max();
    game.host.rewind(now, seconds(9)).unwrap();
    assert!((then.tick.0 - 30..=then.tick.0 + 1).contains(&game.host_state().tick.0));

    game.run(seconds(1.5));
    let host = game.host_state();
    assert!(host.entities.iter().map(|entity| entity.id).max() > newest, "an id was used twice");
    assert_eq!(
        (host.players.len(), host.entities.len(), &game.on_host(0)["pokes"]),
        (3, 3, &json!(0))
    );
    for guest in [0, late] {
        let screen = game.screen(guest);
        assert_eq!(
            (&screen.to_json()["players"], &screen.to_json()["state"]["step"]),
            (&host.to_json()["players"], &json!(3))
        );
        assert!(worst_error(&host, &screen).0 < 0.002 && (screen.time - host.time).abs() < 0.3);
        assert_eq!(errors(&game.guests[guest].notices), [""; 0]);
    }
    game.guests[0].guest.input(pulse("poke", Value::Vector(Vec3::Z)));
    game.run(seconds(1));
    assert_eq!(game.on_host(0)["pokes"], 1);
}

/// Random numbers, timers, spawns, contacts, a behaviour and tables in state.
const BUSY: &str = r#"
local kumpu = require("kumpu")
local KEPT = 0
local rules = { state = { drops = kumpu.list(kumpu.entity()), tally = kumpu.map("", 0), count = 0 } }
function rules.start(game)
  game:spawn({ shape = "box", size = vec(20, 1, 20), body = "static" })
  game:after(0.1, "drop")
end
function rules.drop(game)
  local at = vec(math.random(), 3, math.random())
  table.insert(game.state.drops, game:spawn({ shape = "box", position = at, rotation = at, behaviour = "crate" }))
  if #game.state.drops > 12 then game.state.drops[1]:destroy() end
  game.state.count += 1
  game:after(math.random() / 4, "drop")
end
return rules"#;
const CRATE: &str = r#"return { state = { hits = 0 }, contact = function(game, self, other)
  self.state.hits += 1
  game.state.tally["hit " .. other.id % 5] = self.state.hits
end }"#;

fn sync_test(rules: &str) -> Match {
    let mut game = Match::running(&[(RULES, rules), ("scripts/crate.lua", CRATE)], &[]);
    game.host.run_sync_test();
    game.run(seconds(6));
    game
}

#[test]
fn every_tick_can_be_rolled_back_and_run_again_to_the_same_end() {
    let game = sync_test(BUSY);
    assert_eq!(errors(&game.notices), [""; 0]);
    let state = game.host_state().to_json();
    assert!(
        state["state"]["count"].as_u64() > Some(30)
            && state["state"]["tally"].as_object().unwrap().len() == 5
    );
}

#[test]
fn the_sync_test_notices_a_value_that_is_kept_outside_the_state() {
    let game =
        sync_test(&BUSY.replace("game.state.count += 1", "KEPT += 1 game.state.count = KEPT"));
    assert!(
        matches!(&errors(&game.notices)[..], [error] if error.contains("ended differently when it was run again"))
    );
}
