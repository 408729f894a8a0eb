//! Large matches, where a guest's snapshots go by what is around it and by what has changed.

use std::net::SocketAddr;

use kumpu_net::{Bytes, Pipe};
use kumpu_sim::State;
use kumpu_sync::{Destination, Drone, Hangar};

use crate::fixture::*;

const VIEW: f32 = 15.0;
/// For ten seconds all comes, goes, moves and changes at random. Then all stands still.
const CHURN: &str = r#"
local kumpu = require("kumpu")
local rules = { player = {
  eye = kumpu.entity(), score = 0, team = 0,
  plan = kumpu.number({ to = "team" }), hand = kumpu.number({ to = "owner" }),
} }
local function anywhere() return vec(math.random(-40, 40), math.random(-3, 3), math.random(-40, 40)) end
local function any(list) return list[math.random(#list)] end
function rules.join(game, player)
  player.eye = game:spawn({ shape = "sphere", body = "kinematic", owner = player, position = anywhere() })
end
function rules.tick(game)
  if game.time > 10 then return end
  local thing, player = any(game.entities), any(game.players)
  local roll = math.random(9)
  if roll <= 3 then
    local size = vec(1, 1, 1) * any({ 1, 1, 1, 12 })
    game:spawn({ shape = "box", body = any({ "static", "kinematic" }), position = anywhere(), size = size })
  elseif roll == 4 and not thing.owner then thing:destroy()
  elseif roll == 5 then thing:teleport(anywhere())
  elseif roll == 6 then player.eye:teleport(anywhere())
  elseif roll == 7 then player.score += 1
  else player[any({ "team", "plan", "hand" })] = math.random(0, 1) end
end
return rules
"#;

fn fields(state: &State, name: &str) -> Vec<Json> {
    let json = state.to_json();
    json["players"].as_array().unwrap().iter().map(|it| it["fields"][name].clone()).collect()
}

#[test]
fn after_any_churn_each_guest_has_just_its_share() {
    let manifest = format!("name = \"Churn\"\nview_distance = {VIEW}");
    for seed in 1..=6 {
        let links = [Link::bad_wifi(), Link { loss: 0.3, ..slow_link(200) }, slow_link(0)];
        let mut game = Match::seeded(&[(MANIFEST, &manifest), (RULES, CHURN)], seed).start(&links);
        game.run(seconds(3));
        game.join(person("Late"), Link::bad_wifi());
        // Long enough for the host to lose patience, and for old samples to be forgotten.
        game.guests[0].asleep = true;
        game.run(seconds(3));
        game.guests[0].asleep = false;
        game.run(seconds(8));

        let host = game.host_state();
        for guest in 0..4 {
            let (state, me) = (game.guest_state(guest), game.guests[guest].guest.me());
            let eye = host.entities.iter().find(|it| it.traits.owner == me).unwrap();
            assert!(state.entities.iter().all(|it| host.entities.get(it.id).is_some()));
            for real in host.entities.iter() {
                let (at, seen) = (real.motion.position, state.entities.get(real.id));
                let far = at.distance(eye.motion.position) - real.solid.as_ref().unwrap().radius();
                let is_right = match seen {
                    Some(seen) => {
                        seen.motion.position.distance(at) < 0.002
                            && (real.is_static() || far <= VIEW * 1.2)
                    }
                    None => !real.is_static() && far > VIEW,
                };
                assert!(is_right, "seed {seed}, guest {guest}: {:?}, {far} m away", real.id);
            }

            let own = host.players.iter().position(|it| Some(it.who.id) == me).unwrap();
            let teams = fields(&host, "team");
            let shown_if = |name, shows: &dyn Fn(usize) -> bool| {
                let all = fields(&host, name).into_iter().enumerate();
                let due: Vec<_> =
                    all.map(|(at, it)| if shows(at) { it } else { Json::Null }).collect();
                assert_eq!(fields(&state, name), due, "seed {seed}, guest {guest}: {name}");
            };
            shown_if("score", &|_| true);
            shown_if("plan", &|at| teams[at] == teams[own]);
            shown_if("hand", &|at| at == own);
        }
    }
}

const KICKED: &str = r#"
local rules = {}
function rules.start(game)
  game:spawn({ shape = "box", body = "static", size = vec(400, 1, 400), position = vec(0, -0.5, 0) })
end
function rules.join(game, player)
  for at = 1, 12 do
    local position = vec(player.seat * 12 - 80, 0.5, at * 12 - 80)
    game:spawn({ shape = "box", position = position, owner = at <= 2 and player or nil, behaviour = "crate" })
  end
end
return rules"#;
/// Bodies wake and rest, and fields change by few bits and by many, each at a time of its own.
const CRATE: &str = r#"
local kumpu = require("kumpu")
local crate = { state = { kicks = 0, note = "", secret = kumpu.number({ to = "owner" }) } }
function crate.tick(game, self)
  if game.time > 12 or math.random(90) > 1 then return end
  self.velocity = vec(math.random(-2, 2), 2, math.random(-2, 2))
  self.state.kicks += 1
  if math.random(3) == 1 then self.state.note = string.rep("x", math.random(30)) end
  if self.owner then self.state.secret = math.random(100) end
end
return crate"#;

#[test]
fn guests_who_share_coded_objects_each_end_with_their_own_share() {
    let files = [
        (MANIFEST, "name = \"Crates\"\nmax_players = 12"),
        (RULES, KICKED),
        ("scripts/crate.lua", CRATE),
    ];
    let link = |at: u64| Link { loss: 0.1 * (at % 4) as f32, ..slow_link(at / 2 * 60) };
    let mut game = Match::running(&files, &(0..10).map(link).collect::<Vec<_>>());
    game.run(seconds(18));
    let host = game.host_state();
    for guest in 0..10 {
        let (state, me) = (game.guest_state(guest), game.guests[guest].guest.me());
        let shown = |json: Json| -> Vec<_> {
            json["entities"].as_array().unwrap().iter().map(|it| it["state"].clone()).collect()
        };
        assert_eq!(shown(state.json_for(me)), shown(host.json_for(me)), "guest {guest}");
        assert!(worst_error(&host, &state).0 <= 0.002, "guest {guest}");
        // Seen through any other eyes, the guest's copy has no secret in it.
        for other in host.players.iter().map(|it| Some(it.who.id)).filter(|&it| it != me) {
            let secrets = shown(state.json_for(other));
            assert!(secrets.iter().all(|it| it["secret"].as_f64().unwrap_or(0.0) == 0.0));
        }
    }
}

#[test]
fn a_secret_that_changes_costs_others_not_a_byte() {
    let bytes = |field: &str| {
        let rules = CHURN.replace(
            "if game.time > 10 then return end",
            &format!("game.players[1].team = 7; if game.tick > 60 then {field} end; do return end"),
        );
        let mut game = Match::running(&[(RULES, &rules)], &[slow_link(50)]);
        game.run(seconds(3));
        game.guests[0].guest.stats().bytes_received
    };
    let changing = |name| bytes(&format!("game.players[1].{name} = game.tick"));
    assert_eq!([changing("hand"), changing("plan")], [bytes(""); 2]);
    assert!(changing("score") > bytes(""));
}

#[test]
fn in_a_large_room_fields_that_all_change_starve_nobody() {
    let rules = r#"return {
      player = { words = "", ticks = 0 },
      tick = function(game)
        for _, player in game.players do
          player.ticks, player.words = game.tick, string.rep(tostring(game.tick), 40)
        end
      end,
    }"#;
    let mut game =
        Match::lobby(&[(MANIFEST, "name = \"Many\"\nmax_players = 400"), (RULES, rules)]);
    (0..300).for_each(|_| game.host.add_bot());
    let mut game = game.start(&[slow_link(20)]);
    game.run(seconds(3));
    let state = game.guest_state(0);
    let oldest = fields(&state, "ticks").iter().filter_map(Json::as_u64).min().unwrap();
    assert_eq!(state.players.len(), 302);
    assert!(oldest + 60 > state.tick.0, "a player is as of tick {oldest} at {}", state.tick.0);
}

#[test]
fn drones_take_seats_play_and_follow_a_reload() {
    let mut game = Match::running(&[(RULES, BALLS)], &[]);
    let address = |at: usize| SocketAddr::from(([127, 0, 9, at as u8], 1));
    let (hangar, mut now) = (Hangar::default(), game.now);
    let launch = |at: usize| {
        let to = Destination { candidates: vec![address(99)], ..Destination::default() };
        let pipes = [0, 1].map(|way| Pipe::<Bytes>::new(Link::bad_wifi(), 2 * at as u64 + way));
        (Drone::new(now, to, "Drone", [at as u8; 32], &hangar), pipes)
    };
    let mut drones: Vec<_> = (0..5).map(launch).collect();
    for step in 0..2_400 {
        now += seconds(0.005);
        match step {
            1_000 => {
                game.now = now;
                game.edit(RULES, "input = {", "input = { added = 0,").unwrap();
            }
            2_000 => {
                let pokes = fields(&game.host_state(), "pokes");
                assert!(pokes.len() == 6 && pokes[1..].iter().all(|it| it.as_u64() > Some(8)));
                drones.iter_mut().for_each(|(drone, _)| drone.leave(now));
            }
            _ => {}
        }
        for (at, (drone, [up, down])) in drones.iter_mut().enumerate() {
            while let Some(datagram) = down.pop(now) {
                drone.handle(now, address(99), &datagram);
            }
            drone.update(now);
            while let Some((_, datagram)) = drone.poll_transmit() {
                up.push(now, datagram);
            }
            while let Some(datagram) = up.pop(now) {
                game.host.handle(now, address(at), &datagram);
            }
        }
        game.host.update(now);
        while let Some((to, datagram)) = game.host.poll_transmit() {
            drones[(0..5).find(|&at| address(at) == to).unwrap()].1[1].push(now, datagram);
        }
    }
    assert_eq!(game.host_state().players.len(), 1);
    for (drone, _) in &mut drones {
        let flight = drone.flight();
        assert!(drone.is_done() && drone.ending().is_none());
        assert!(flight.stats.snapshots > 200 && flight.undecoded == 0, "{flight:?}");
    }
}
