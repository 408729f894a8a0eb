//! Seeded matches in which all that can go wrong does.
//!
//! `KUMPU_SOAK=0..1000` runs those seeds, with nothing else in the process, and checks memory too.

use std::alloc::System;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cap::Cap;
use kumpu_sim::{Input, Request, Say, Value, Vec3};
use kumpu_sync::Succession;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::fixture::*;
use crate::party::*;

#[global_allocator]
static MEMORY: Cap<System> = Cap::new(System, usize::MAX);

const QUICK: &str = "name = \"Soak\"\ntick_rate = 20\nsend_rate = 10\ngrace_seconds = 15";
const CHURN: &str = r#"
rules.state.boxes = kumpu.map(kumpu.entity(), { born = 0, luck = kumpu.number() })
rules.state.calm, rules.state.rings = false, 0
rules.rpc.calm = { run = function(game) game.state.calm = true end }
function rules.start(game)
  game:spawn({ shape = "box", size = vec(400, 1, 400), position = vec(0, -0.6, 0), body = "static" })
  game:after(1, "ring")
end
function rules.ring(game)
  if not game.state.calm then game.state.rings += 1 end
  game:after(1, "ring")
end
function rules.leave(game, player) player.saved:add("partings", 1) end
local tick = rules.tick
function rules.tick(game)
  tick(game)
  if game.state.calm then return end
  if math.random() < 0.1 then
    local box = game:spawn({ shape = "box", position = vec(math.random(0, 20), 3, math.random(-5, 5)), rotation = vec(1, 2, 3) * game.tick, damping = 1 })
    game.state.boxes[box] = { born = game.tick, luck = math.random() }
    game:emit("born", box)
  end
  for box, about in game.state.boxes do
    if game.tick - about.born > box.id * 37 % 100 then box:destroy() elseif box.id % 3 == 0 then box.color = vec(game.time % 1, 0, 0) end
  end
end
return rules"#;
const MAX_DEVICES: usize = 6;

struct Soak {
    party: Party,
    dice: Pcg32,
    rules: String,
    saves: u32,
    /// The first devices, to which nothing happens.
    spared: usize,
}

/// What a run has been through, to show that it is worth its time.
#[derive(Debug, Default)]
struct Tally {
    /// Changes of host, counted at each device that was told.
    changes_seen: usize,
    compared: usize,
    /// Guests whose own match had ended while it went on elsewhere.
    stranded: usize,
    /// How many matches no device runs any more, and the seeds of those that several do.
    lost: usize,
    split: Vec<u64>,
}

impl Soak {
    fn new(seed: u64) -> Self {
        let mut rules = BALLS.replace("return rules", CHURN);
        if seed % 10 == 9 {
            rules =
                rules.replace("luck = kumpu.number()", "luck = kumpu.number({ to = \"host\" })");
        }
        let mut party =
            Party::lobby(&[(MANIFEST, QUICK), (RULES, &rules)], 3, Link::bad_wifi(), seed);
        // Some are still in the lobby when the trouble starts.
        party.host(0).start_at(if seed % 4 == 3 { 5 } else { 0 });
        party.host(0).keep_history();
        Self { party, dice: Pcg32::seed_from_u64(seed), rules, saves: 0, spared: 0 }
    }

    fn pick(&mut self, from: &[usize]) -> Option<usize> {
        from.get(self.dice.random_range(0..from.len().max(1))).copied()
    }

    /// Says what it did.
    fn mishap(&mut self) -> String {
        let (count, now) = (self.party.devices.len(), self.party.now);
        let (any, other) =
            (self.dice.random_range(self.spared..count), self.dice.random_range(0..count));
        let host = self.pick(&self.party.hosts());
        let (party, dice) = (&mut self.party, &mut self.dice);
        let is_off = matches!(party.devices[any].role, Role::Off);
        let roll = dice.random_range(0..32);
        let story =
            format!("{now:.1?}: roll {roll} for {any} and {other}, at {:?}", party.hosts_of_all());
        match (roll, host) {
            (4 | 7, _) if self.spared > 0 => {}
            (0..20, Some(host)) if is_off => party.launch(any, host),
            (0 | 1, Some(host)) if count < MAX_DEVICES => _ = party.join(host),
            (2, _) => party.quit(any),
            (3, _) => party.crash(any),
            (4, Some(host)) if dice.random() => party.crash(host),
            (4, Some(host)) => party.quit(host),
            (5, _) => party.isolate(any),
            (6, _) => party.cuts.extend([(any, other)]),
            (7, _) => {
                let (near, far): (Vec<_>, Vec<_>) = (0..count).partition(|_| dice.random());
                near.iter().for_each(|&a| far.iter().for_each(|&b| party.cut(a, b)));
            }
            (8..13, _) => {
                party.cuts.clear();
                party.devices.iter_mut().for_each(|device| device.asleep = false);
            }
            (13, _) => party.devices[any].asleep = true,
            (14, _) if Some(any) != host => party.devices[any].address.set_port(dice.random()),
            (15..18, _) => {
                let (loss, lag) = (dice.random_range(0.0..=0.3), dice.random_range(0.03..0.4));
                party.devices[any].inbox.set_link(Link {
                    loss,
                    lag: seconds(lag),
                    ..Link::bad_wifi()
                });
            }
            (18 | 19, Some(host)) => {
                self.saves += 1;
                let field = format!("player = {{ a{0} = {0},", self.saves % 8);
                let rules = self.rules.replace("player = {", &field);
                party.host(host).reload(version(&[(MANIFEST, QUICK), (RULES, &rules)])).unwrap();
            }
            (20, Some(host)) => {
                let rules = self.rules.replace("local tick =", "local tick = =");
                party
                    .host(host)
                    .reload(version(&[(MANIFEST, QUICK), (RULES, &rules)]))
                    .unwrap_err();
            }
            (21, Some(host)) => {
                party.host(host).rewind(now, seconds(dice.random_range(0..4))).unwrap()
            }
            (22, Some(host)) if party.host(host).members().len() < 8 => party.host(host).add_bot(),
            _ => {
                if let Some(peer) = party.devices[any].peer() {
                    peer.input(pulse("poke", Value::Vector(Vec3::X)));
                    peer.request(now, Request::Say(Say::Icon(0)));
                    peer.sight(now);
                    peer.take_events();
                }
            }
        }
        self.party.run(seconds(self.dice.random_range(0.0..2.0)));
        story
    }

    /// Mends the network, and waits until all that follows from the mishaps has.
    fn settle(&mut self, tally: &mut Tally) {
        let party = &mut self.party;
        party.cuts.clear();
        for device in &mut party.devices {
            device.inbox.set_link(Link::bad_wifi());
            device.asleep = false;
            device.peer().into_iter().for_each(|peer| peer.input(Input::default()));
        }
        party.run(seconds(12));
        let is_offered = |device: &Device| matches!(&device.role, Role::Guest(guest) if guest.succession() == Succession::MayCarryOn);
        if let Some(at) =
            party.devices.iter().position(is_offered).filter(|_| party.hosts().is_empty())
        {
            party.guest(at).carry_on();
        }
        party.run(seconds(28));
        // After several faults at once, two hosts may not know of each other. Players then enter
        // the code of one of them, as do those whose match has ended.
        let hosts = party.hosts();
        for &host in &hosts {
            let members = party.host(host).members();
            assert!(
                members.iter().all(|it| it.key.is_none() || it.address.is_some()),
                "{members:?}"
            );
        }
        tally.lost += usize::from(hosts.is_empty());
        tally.split.extend((hosts.len() > 1).then_some(party.seed));
        let Some(&host) = hosts.last() else { return };
        for at in (0..party.devices.len()).filter(|&at| at != host) {
            assert_sound(&party.devices[at], tally);
            if !party.follows(at, host) {
                tally.stranded += usize::from(party.ending(at).is_some());
                party.launch(at, host);
            }
        }
        let now = party.now;
        party.host(host).start(now);
        party.host(host).request(now, Request::Call { name: "calm".into(), args: vec![] });
        party.until("all play", |party| {
            (0..party.devices.len()).all(|at| at == host || party.follows(at, host))
        });
        party.run(seconds(2));
        party.until("all bodies rest", |party| {
            party.state(host).unwrap().entities.iter().all(|it| it.motion.velocity.length() < 1e-4)
        });
        party.run(seconds(3));
    }

    fn check(&mut self, tally: &mut Tally) {
        let party = &mut self.party;
        let Some(&host) = party.hosts().last() else { return };
        assert_eq!(party.hosts(), [host]);
        assert_sound(&party.devices[host], tally);
        for at in (0..party.devices.len()).filter(|&at| at != host) {
            assert_eq!(errors(&party.devices[at].notices), [""; 0]);
            let (me, seen, real) =
                (party.me(at), party.state(at).unwrap(), party.state(host).unwrap());
            let [seen_json, real_json] = [&seen, &real].map(|state| {
                let mut json = state.json_for(Some(me));
                (json["tick"], json["state"]["ticks"], json["entities"]) = Default::default();
                json
            });
            assert_eq!(seen_json, real_json, "device {at}");
            assert!(worst_error(&real, &seen).0 <= 0.002, "{:?}", worst_error(&real, &seen));
            assert!(
                seen.entities.iter().zip(real.entities.iter()).all(|(a, b)| a.traits == b.traits)
            );
            assert_eq!(party.guest(at).lobby().cloned(), party.host(host).lobby().cloned());
            tally.compared += 1;
        }
    }
}

fn assert_sound(Device { notices, .. }: &Device, tally: &mut Tally) {
    assert_eq!(errors(notices), [""; 0]);
    let is_fault = matches!(ending(notices), Some(Ending::Misbehaved | Ending::BadGame(_)));
    assert!(!is_fault, "{:?}", ending(notices));
    let changes = notices.iter().filter(|it| matches!(it, Notice::HostChanged { .. }));
    tally.changes_seen += changes.count();
}

/// The bytes that are held in each ten minutes of one match, whose host and heir are there throughout.
fn marathon() -> Vec<usize> {
    let mut soak = Soak { spared: 2, ..Soak::new(0) };
    let mut mishap = |_| {
        soak.mishap();
        for device in &mut soak.party.devices {
            assert_eq!(errors(&std::mem::take(&mut device.notices)), [""; 0]);
            device.peer().map(|peer| peer.take_events());
            device.saved = Default::default();
        }
        MEMORY.allocated()
    };
    (0..12).map(|_| (0..600).map(&mut mishap).sum::<usize>() / 600).collect()
}

#[test]
fn after_any_run_of_mishaps_every_guest_agrees_with_its_host() {
    let wanted = std::env::var("KUMPU_SOAK").ok();
    let bounds = wanted.as_deref().unwrap_or("0..20").split("..").map(|it| it.parse().unwrap());
    let [first, end] = bounds.collect::<Vec<u64>>()[..] else { panic!("KUMPU_SOAK is FIRST..END") };
    let (mut tally, mut held, mut failed) =
        (Tally::default(), Vec::with_capacity(4_096), Vec::new());
    for seed in first..end {
        let play = || {
            let mut soak = Soak::new(seed);
            for story in (0..40).map(|_| soak.mishap()).filter(|_| end - first == 1) {
                println!("{story}");
            }
            soak.settle(&mut tally);
            soak.check(&mut tally);
        };
        if catch_unwind(AssertUnwindSafe(play)).is_err() {
            println!("That was seed {seed}: KUMPU_SOAK={seed}..{}", seed + 1);
            failed.push(seed);
        }
        held.push(MEMORY.allocated());
    }
    let (early, last) = (held[held.len() / 10], held[held.len() - 1]);
    println!(
        "{tally:?}\n{early} bytes were held after a tenth of the matches, and {last} after all"
    );
    assert_eq!(failed, [0; 0], "these seeds failed");
    assert!(end - first < 20 || (tally.changes_seen > 10 && tally.compared > 10));
    if end - first >= 100 {
        let marathon = marathon();
        println!("In each ten minutes of one match: {marathon:?}");
        assert!(last < early + (256 << 10) && marathon[11] < marathon[2] + marathon[2] / 5);
    }
}
