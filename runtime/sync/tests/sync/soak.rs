use kumpu_sim::{Value, Vec3};

use crate::fixture::*;

const CHURN: &str = r#"
rules.state.boxes = kumpu.map(kumpu.entity(), { born = 0, secret = kumpu.number({ to = "host" }) })
rules.state.calm = false
rules.rpc.calm = { run = function(game) game.state.calm = true end }
function rules.start(game) game:spawn({ shape = "box", size = vec(400, 1, 400), position = vec(0, -0.6, 0), body = "static" }) end
local tick = rules.tick
function rules.tick(game)
  tick(game)
  if game.state.calm then return end
  if math.random() < 0.2 then
    local box = game:spawn({ shape = "box", position = vec(math.random(0, 20), 3, math.random(-5, 5)), rotation = vec(1, 2, 3) * game.tick, damping = 1 })
    game.state.boxes[box] = { born = game.tick, secret = math.random() }
    game:emit("born", box)
  end
  for box, about in game.state.boxes do
    if game.tick - about.born > box.id * 37 % 200 then box:destroy() elseif box.id % 3 == 0 then box.color = vec(game.time % 1, 0, 0) end
  end
end
return rules"#;

#[test]
fn after_any_run_of_joins_gaps_saves_and_rewinds_every_guest_agrees_with_the_host() {
    for seed in 0..12u64 {
        let mut rolls = (0u64..)
            .map(|at| kumpu_pack::Hash::of(&[seed, at].map(u64::to_le_bytes).concat()).0[0]);
        let mut roll = |sides: usize| usize::from(rolls.next().unwrap()) % sides;
        let rules = BALLS.replace("return rules", CHURN);
        let mut game = Match::seeded(&[(RULES, &rules)], seed).start(&[Link::bad_wifi(); 2]);
        game.host.keep_history();
        for round in 0..50 {
            let (guest, now) = (roll(game.guests.len()), game.now);
            match roll(12) {
                0 if game.guests.len() < 6 => _ = game.join(person("Late"), Link::bad_wifi()),
                1 if guest > 0 => game.guests[guest].guest.leave(now),
                2 => game.guests[guest].set_link(dead_link()),
                3 | 4 => game.guests[guest].set_link(Link {
                    loss: 0.3,
                    lag: seconds(roll(400) as f64 / 1e3),
                    ..Link::bad_wifi()
                }),
                5 => game.guests[guest].asleep ^= true,
                6 => game
                    .write(
                        RULES,
                        rules.replace("player = {", &format!("player = {{ a{round} = {round},")),
                    )
                    .unwrap(),
                7 => assert!(
                    game.write(RULES, rules.replace("tick(game)\n  if", "tock(game)\n  if"))
                        .is_err()
                ),
                8 => game.host.rewind(now, seconds(roll(4) as f64)).unwrap(),
                _ => game.guests[guest].guest.input(pulse("poke", Value::Vector(Vec3::X))),
            }
            game.run(seconds(roll(100) as f64 / 100.0));
        }
        for place in &mut game.guests {
            place.set_link(Link::bad_wifi());
            place.asleep = false;
        }
        let now = game.now;
        game.host.request(now, kumpu_sim::Request::Call { name: "calm".into(), args: vec![] });
        game.run(seconds(25));

        let host = game.host_state();
        assert_eq!(errors(&game.notices), [""; 0], "seed {seed}");
        for guest in 0..game.guests.len() {
            if game.guests[guest].guest.is_done() {
                assert!(guest > 0, "seed {seed}: {:?}", ending(&game.guests[0].notices));
                continue;
            }
            let (me, state) = (game.guests[guest].guest.me(), game.screen(guest));
            let [mut seen, mut real] = [state.json_for(me), host.json_for(me)];
            for json in [&mut seen, &mut real] {
                (json["tick"], json["state"]["ticks"], json["entities"]) = Default::default();
            }
            assert_eq!(seen, real, "seed {seed}, guest {guest}");
            assert!(
                state.entities.iter().zip(host.entities.iter()).all(|(a, b)| a.traits == b.traits),
                "seed {seed}"
            );
            assert!(
                worst_error(&host, &state).0 <= 0.002,
                "seed {seed}, guest {guest}: {:?}",
                worst_error(&host, &state)
            );
            assert_eq!(errors(&game.guests[guest].notices), [""; 0], "seed {seed}, guest {guest}");
        }
    }
}
