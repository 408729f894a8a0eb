//! Each limit just under, just over and at ten times.

use kumpu_level::{Axis, BodyKind, Joint, Pose, Shape, Vec3};
use kumpu_sim::{Options, Sim, limits};

use crate::game::{Folder, Game, rules};
use crate::levels::{ball, body, level};

const FIELDS: &str = "rules.state = { text = '', list = kumpu.list(''), heavy = kumpu.list({ text = string.rep('x', 65520) }) } function rules.idle() end";

/// Runs `body`, on line 2, in every tick. It need not find the line of a bad write.
fn running(folder: impl Fn(Folder) -> Folder, body: &str, n: usize) -> Game {
    let body = body.replace('N', &n.to_string());
    let folder = folder(rules(&format!("{FIELDS} function rules.tick(game)\n{body}\nend")));
    let sim = Sim::new(&folder.version(), &Options::default()).unwrap();
    folder.start_on(sim)
}

/// `body` uses `N` of something, of which `most` are allowed.
#[track_caller]
fn holds(folder: impl Fn(Folder) -> Folder, body: &str, most: usize, ticks: u32, words: &str) {
    assert_eq!(running(&folder, body, most).endure(ticks).errors, [], "{body}");
    for n in [most + 1, most * 10] {
        let mut game = running(&folder, body, n);
        let errors = &game.endure(ticks).errors;
        assert!(!errors.is_empty(), "{n}: {body}");
        assert!(errors.iter().all(|it| it.message.contains(words)), "{n}: {body}: {errors:?}");
    }
}

#[test]
fn values() {
    let nest = "local t = 1 for i = 1, N do t = { t } end game:emit('x', t)";
    for (body, most, words) in [
        ("game.state.text = string.rep('x', N)", limits::MESSAGE, "64 KiB"),
        ("game:emit('x', string.rep('x', N - 8))", limits::MESSAGE, "64 KiB"),
        ("game.state.list = table.create(N, '')", limits::FIELD / 8 - 1, "4096 KiB"),
        ("game.state.heavy = table.create(N, {})", 63, "4096 KiB"),
        ("game:spawn({ name = string.rep('x', N) })", limits::NAME, "256 bytes"),
        ("game:spawn({ position = vec(N, 0, 0) })", 1_000_000, "within 1000000"),
        (nest, limits::DEPTH, "limit of 16"),
        (
            "string.find(string.rep('a', 2 ^ 14), string.rep('a', N - 1) .. 'b', 1, true)",
            1 << 13,
            "134217728",
        ),
        (
            "string.match(string.rep('a', 2 ^ 14), '[' .. string.rep('b', N - 3) .. 'a]')",
            1 << 13,
            "134217728",
        ),
        ("local keep = buffer.create(N * 2 ^ 20 - 2 ^ 20 + 1)", limits::MEMORY >> 20, "memory"),
    ] {
        holds(|it| it, body, most, 1, words);
    }
}

/// Does something `N` times in all, over 40 ticks.
fn spread(action: &str) -> String {
    format!("for i = (game.tick - 1) * N // 40 + 1, game.tick * N // 40 do {action} end")
}

#[test]
fn floods() {
    holds(|it| it, "for i = 1, N do game:emit('x') end", limits::EVENTS, 1, "4096 events");
    let large = "for i = 1, N do game:emit('x', string.rep('x', 32760)) end";
    holds(|it| it, large, limits::EVENT_BYTES >> 15, 1, "1 MiB");
    holds(|it| it, &spread("game:after(99, 'idle')"), limits::TIMERS, 40, "65536 timers");
    let large = spread("game:after(99, 'idle', string.rep('x', 32760))");
    holds(|it| it, &large, limits::WAITING_BYTES >> 15, 40, "16 MiB");
    holds(|it| it, &spread("game:spawn({})"), limits::ENTITIES, 40, "65536 entities");
    for (n, kept) in [(1_000, 1_000), (1_001, 1_001), (10_000, 1_001)] {
        let mut game = running(|it| it, "for i = 1, N do print(i) end", n);
        let prints = &game.run(1).prints;
        assert_eq!((prints.len(), prints[kept - 1].contains("left out")), (kept, n > 1_000));
    }
}

#[test]
fn all_fields_together() {
    // The match's own fields and the players' take a little of the last entity's share.
    let most = (limits::STATE >> 16) - 1;
    let with = |text: &'static str| {
        move |it: Folder| {
            it.with("scripts/b.lua", format!("return {{ state = {{ text = {text} }} }}"))
        }
    };
    let body = spread("game:spawn({ behaviour = 'b' })");
    holds(with("string.rep('x', 65512)"), &body, most, 40, "limit of 32 MiB");
    let body = spread("game:spawn({ behaviour = 'b' }).state.text = string.rep('x', 65512)");
    holds(with("''"), &body, most, 40, "limit of 32 MiB");

    let churn = "for _, old in game.entities do old:destroy() end
        for i = 1, N do game:spawn({ behaviour = 'b' }).state.text = string.rep('x', 65512) end";
    running(with("''"), churn, most / 2).run(10);
}

#[test]
fn one_huge_table_in_every_entity_is_refused_quickly() {
    let with = |it: Folder| {
        it.with("scripts/b.lua", "return { state = { list = require('kumpu').list(0) } }")
    };
    for table in ["table.create(600000, 1)", "table.create(4000000)"] {
        let body = format!(
            "local t = {table} t[#t + 1] = 'x' for i = 1, N do game:spawn({{ behaviour = 'b' }}).state.list = t end"
        );
        let mut game = running(with, &body, 10_000);
        assert!(game.endure(1).errors.iter().any(|error| error.message.contains("32 MiB")));
    }
}

#[test]
fn defaults() {
    let rules_with = |fields: usize| {
        let source =
            "rules.player = {} for i = 1, N do rules.player['f' .. i] = string.rep('x', 65528) end";
        rules(&source.replace('N', &fields.to_string())).load().map(drop)
    };
    assert_eq!(rules_with(31), Ok(()));
    for fields in [32, 320, 3200] {
        assert!(rules_with(fields).unwrap_err().message.contains("over the limit of 32 MiB"));
    }
}

#[test]
fn bodies_in_one_place() {
    let body = "if game.tick == 1 then for i = 1, N do game:spawn({ shape = 'sphere', sensor = true }) end end";
    assert_eq!((512 * 511 / 2 <= limits::PAIRS, 513 * 512 / 2 <= limits::PAIRS), (true, false));
    assert_eq!(running(|it| it, body, 512).endure(3).errors, []);
    for n in [513, 5_130] {
        running(|it| it, body, n).endure(3).expect_error("rules.lua", "131072 pairs");
    }
}

#[test]
fn bodies_that_rush_together_stop_physics_until_there_are_fewer() {
    let body = "if game.tick == 1 then
            for i = 1, N do game:spawn({ shape = 'sphere', gravity = 0, position = vec(i % 100 * 3, 0, i // 100 * 3) }) end
            game:spawn({ shape = 'sphere', name = 'stone', position = vec(0, -9, 0) })
        end
        for i, ball in game.entities do
            if i <= N and game.tick == 3 then ball.position = vector.zero end
            if i <= N and game.tick == 9 then ball:destroy() end
        end";
    let mut game = running(|it| it, body, 5_000);
    let height = game.run(2).entity("stone").motion.position.y;
    game.endure(6).expect_error("rules.lua", "Physics stands still");
    assert_eq!(game.entity("stone").motion.position.y, height);
    assert!(game.run(2).entity("stone").motion.position.y < height);
}

#[test]
fn colliders_and_joints() {
    let mut comb = ball("comb", [0.0; 3]);
    let colliders = &mut comb.body.as_mut().unwrap().colliders;
    let tooth = |at: u16| kumpu_level::Collider {
        pose: Pose::from_translation([f32::from(at) * 2.0, 0.0, 0.0].into()),
        ..colliders[0].clone()
    };
    *colliders = (0..4_096).map(tooth).collect();
    let linked = |bodies: u32, joints: u32| {
        let mut chain =
            level((0..bodies).map(|at| ball(&at.to_string(), [at as f32 * 2.0, 0.0, 0.0])));
        let (frames, axes) = ([Pose::IDENTITY; 2], [Axis::Free { limits: None, motor: None }; 6]);
        let ends = |at| [at % bodies + 1, (at + 1) % bodies + 1];
        chain.joints = (0..joints)
            .map(|at| Joint { bodies: ends(at), frames, axes, contacts: true })
            .collect();
        chain
    };
    let body =
        "for i = 1, N do game:spawn({ prefab = 'scenes/p.rgs', position = vec(0, 0, i * 3) }) end";
    for (prefab, most, words) in [
        (level([comb]), limits::COLLIDERS, "131072 colliders"),
        (linked(256, 4_096), limits::JOINTS, "65536 joints"),
    ] {
        holds(|it| it.with_scene("scenes/p.rgs", &prefab), body, most / 4_096, 1, words);
    }
    for joints in [64, 65, 640] {
        let mut game = running(|it| it.with_scene("scenes/p.rgs", &linked(2, joints)), body, 1);
        let is_named = game.endure(1).errors.iter().any(|it| it.message.contains("64 on a body"));
        assert_eq!((game.errors.len(), is_named), ((joints > 64).into(), joints > 64));
    }
}

#[test]
fn one_large_body_on_a_fine_terrain() {
    let (rows, columns, scale) = (900, 900, [899.0, 1.0, 899.0].into());
    let terrain = Shape::Heightfield { rows, columns, heights: vec![0.0; 900 * 900], scale };
    let ground = level([body("ground", [0.0; 3], BodyKind::Static, terrain)]);
    let spawn = "if game.tick == 2 then game:spawn({ shape = 'box', size = vec(N, 1, N) }) end";
    for (side, fits) in [(250, true), (260, false), (820, false)] {
        let mut game = running(|it| it.with_level(&ground), spawn, side);
        let is_named = game.endure(2).errors.iter().any(|it| it.message.contains("131072 pairs"));
        assert_eq!((game.errors.is_empty(), is_named), (fits, !fits), "{side}");
    }
}

#[test]
fn the_levels_of_a_match_have_a_limit_together() {
    let (side, scale) = (1_400, Vec3::ONE);
    let heights = vec![0.0; (side * side) as usize];
    let shape = Shape::Heightfield { rows: side, columns: side, heights, scale };
    let hills = level([body("hills", [0.0; 3], BodyKind::Static, shape)]);
    let fitting = kumpu_level::MAX_WEIGHT / hills.weight();
    let path = |at| format!("scenes/{at}.rgs");
    let folder = (0..=fitting).fold(rules(""), |folder, at| folder.with_scene(&path(at), &hills));
    let problems = kumpu_sim::check_props(&folder.version(), &Options::default());
    assert_eq!(problems.len(), 1, "{problems:?}");
    assert_eq!(problems[0].file, path(fitting));
    assert!(problems[0].message.contains("over the limit of 1024 MiB"), "{}", problems[0]);
}
