use crate::fixture::*;

fn has(state: &kumpu_sim::State, name: &str) -> bool {
    state.entities.iter().any(|entity| &*entity.traits.name == name)
}

#[test]
fn entities_enter_and_leave_a_guests_view_by_distance() {
    let train = r#"function rules.start(game)
      game:spawn({ shape = "box", body = "kinematic", position = vec(6, 5, -60), velocity = vec(0, 0, 10), name = "train" })
    end return rules"#;
    let files = [
        (MANIFEST, "name = \"Far\"\nview_distance = 20"),
        (RULES, &BALLS.replace("return rules", train)),
    ];
    let mut game = Match::running(&files, &[Link::bad_wifi()]);
    let (mut on_guest, mut on_host) = (Vec::new(), Vec::new());
    for _ in 0..120 {
        game.run(seconds(0.1));
        let now = game.now;
        on_guest.push(has(&game.screen(0), "train"));
        on_host.push(has(&game.host.sight(now).unwrap().state.borrow(), "train"));
    }
    for mut seen in [on_guest, on_host] {
        seen.dedup();
        assert_eq!(seen, [false, true, false]);
    }
}

const SECRET: &str = r#"
return {
  state = { treasure = require("kumpu").entity() },
  start = function(game) game.state.treasure = game:spawn({ shape = "box", body = "static", name = "treasure" }) end,
  visible = function(game, player, entity)
    if entity.name == "treasure" then return player.seat == 2 or game.tick > 400 end
  end,
  tick = function(game) if game.tick == 200 then game:emit("hint", game.state.treasure, { game.state.treasure }) end end,
}"#;
const SEEKER: &str = r#"return { on = { hint = function(game, it, list)
  print(game.me.seat, it ~= nil, #list, game.state.treasure ~= nil, game:find("treasure") ~= nil)
end } }"#;

#[test]
fn what_the_rules_hide_reaches_no_guest_or_bot_even_by_an_event() {
    let manifest = "name = \"Secret\"\nmax_players = 4\nmax_spectators = 1";
    let mut game = Match::running(
        &[(MANIFEST, manifest), (RULES, SECRET), (BOT, SEEKER)],
        &[slow_link(10), slow_link(100)],
    );
    game.host.add_bot();
    let spectator = game.join(person("Watcher"), slow_link(10));
    game.run(seconds(4));
    assert_eq!(prints(&game.guests[0].notices), ["2\ttrue\t1\ttrue\ttrue"]);
    assert_eq!(prints(&game.guests[1].notices), ["3\tfalse\t0\tfalse\tfalse"]);
    assert_eq!(prints(&game.notices), ["4\tfalse\t0\tfalse\tfalse"]);
    assert_eq!(
        [0, 1, spectator].map(|guest| has(&game.guest_state(guest), "treasure")),
        [true, false, false]
    );
    game.run(seconds(3));
    assert!((0..3).all(|guest| has(&game.guest_state(guest), "treasure")));
}

#[test]
fn a_visibility_rule_that_fails_gives_nothing_away() {
    let broken = SECRET.replace("player.seat == 2", "player.seat.oops");
    let mut game = Match::running(&[(RULES, &broken)], &[slow_link(10)]);
    game.run(seconds(1));
    assert!(!has(&game.guest_state(0), "treasure"));
    assert!(
        matches!(&errors(&game.notices)[..], [error] if error.starts_with("scripts/rules.lua:6:"))
    );
}

#[test]
fn on_a_narrow_link_what_is_near_comes_first_none_starves_and_no_queue_builds() {
    let swarm = r#"function rules.start(game)
      for i = 0, 599 do
        game:spawn({ shape = "sphere", position = vec(i % 25 * 8, 4, i // 25 * 8), gravity = 0, damping = 1, hits = {} })
      end
    end
    function rules.tick(game)
      for i = game.tick % 10 + 1, 600, 10 do
        game.entities[i].velocity = vec(math.random() * 4 - 2, 1, math.random() * 4 - 2)
      end
    end return rules"#;
    let mut game =
        Match::running(&[(RULES, &BALLS.replace("return rules", swarm))], &[slow_link(60)]);
    game.guests[0].bandwidth = Some(20_000);
    game.run(seconds(12));
    let (mut near, mut far, mut worst, mut delay) = (0.0, 0.0, 0.0f32, 0);
    for _ in 0..50 {
        game.run(seconds(0.2));
        let (host, guest) = (game.host_state(), game.guest_state(0));
        // All rise at about a metre a second, so a height tells the age of a sample.
        let ages: Vec<_> = host
            .entities
            .iter()
            .zip(guest.entities.iter())
            .map(|(a, b)| a.motion.position.y - b.motion.position.y)
            .collect();
        (near, far) =
            (near + ages[..3].iter().sum::<f32>(), far + ages[597..600].iter().sum::<f32>());
        (worst, delay) =
            (ages.into_iter().fold(worst, f32::max), delay + host.tick.0 - guest.tick.0);
    }
    assert!(near * 1.5 < far && worst < 2.0, "near {near}, far {far}, worst {worst}");
    assert!(delay / 50 < 12, "snapshots are {} ticks old", delay / 50);
}
