use kumpu_level::{Axis, BodyKind, Joint, Level, Motor, Node, Pose, Prop, Shape, Vec3};
use kumpu_sim::{Options, check};

use crate::{
    game::{assert_near, assert_problem, rules},
    levels::{BALL, ball, body, floor, id_of, inside, level, marker, scripted},
};

#[test]
fn a_level_is_there_when_the_match_starts() {
    let lever = "return { props = { door = require('kumpu').entity(), speed = 1, word = 'a' },
        spawn = function(game, self) print(self.props.door.position.x, self.props.speed, self.props.word) end }";
    let props = [("door", Prop::Node(id_of("door"))), ("speed", Prop::Number(4.0))];
    let door = Node { tag: "way".into(), ..inside(1, marker("door", [3.0, 0.0, 0.0])) };
    let level = level([scripted(marker("lever", [0.0; 3]), "scripts/lever.lua", &props), door]);
    let source =
        "function rules.start(game) print(game.scene, game:tagged('way')[1].parent.name) end";
    let mut game = rules(source).with_level(&level).with("scripts/lever.lua", lever).start();
    assert_eq!(game.run(1).said(), "3 4 a, scenes/main.rgs lever");
}

#[test]
fn a_prop_that_does_not_fit_is_named_with_its_node() {
    for (prop, words) in [
        (("sped", Prop::Number(1.0)), "Did you mean 'speed'?"),
        (("speed", Prop::Boolean(true)), "expected a number"),
    ] {
        let level = level([scripted(marker("lever", [0.0; 3]), "scripts/b.lua", &[prop])]);
        let folder =
            rules("").with_level(&level).with("scripts/b.lua", "return { props = { speed = 1 } }");
        assert_problem(&check(&folder.version(), &Options::default())[0], "scenes/main.rgs", words);
        folder.start().endure(1).expect_error("scenes/main.rgs", "node 'lever'").entity("lever");
    }
}

#[test]
fn every_collider_shape_holds_up_a_box_stops_a_ray_and_has_an_outline() {
    let (west, east, north) =
        (Vec3::new(-2.0, 0.0, -1.0), Vec3::new(2.0, 0.0, -1.0), Vec3::Z * 2.0);
    for (shape, top) in [
        (BALL, 0.5),
        (Shape::Cylinder { half_height: 1.0, radius: 1.0 }, 1.0),
        (Shape::Cone { half_height: 1.0, radius: 1.0 }, 1.0),
        (Shape::Cuboid { half_extents: Vec3::ONE }, 1.0),
        (Shape::Capsule { begin: -Vec3::X, end: Vec3::X, radius: 0.5 }, 0.5),
        (Shape::Segment { begin: -Vec3::X, end: Vec3::X }, 0.0),
        (Shape::Triangle { a: west, b: north, c: east }, 0.0),
        (Shape::Mesh { vertices: vec![west, north, east], triangles: vec![[0, 1, 2]] }, 0.0),
        (
            Shape::Heightfield {
                rows: 2,
                columns: 3,
                heights: vec![1.0; 6],
                scale: Vec3::new(9.0, 2.0, 9.0),
            },
            2.0,
        ),
        (Shape::Hull { points: vec![west, north, east, -Vec3::Y] }, 0.0),
    ] {
        let source = "function rules.start(game)
            print(game:shapecast({ shape = 'box', size = vector.one, position = vec(0, 9, 0) }, vec(0, -1, 0), 20).entity.name)
            game:spawn({ name = 'box', shape = 'box', position = vec(0, 3, 0), lock_rotation = true, lock_position = 'xz' })
        end";
        let level = level([body("ground", [0.0; 3], BodyKind::Static, shape.clone())]);
        let mut game = rules(source).with_level(&level).start();
        assert_eq!(game.run(120).said(), "ground");
        let height = game.entity("box").motion.position.y;
        assert!((height - top - 0.5).abs() < 0.03, "{height} on {shape:?}");
        assert!(game.sim.state().borrow().outlines().len() > 12);
    }
}

/// A ball two metres from a post, and joined to it.
fn joined(axes: [Axis; 6]) -> Level {
    let frames = [Pose::IDENTITY, Pose::from_translation(Vec3::X * -2.0)];
    let joints = vec![Joint { bodies: [1, 2], frames, axes, contacts: false }];
    Level {
        joints,
        ..level([body("post", [0.0; 3], BodyKind::Static, BALL), ball("bob", [2.0, 0.0, 0.0])])
    }
}

fn free_about(axis: usize, limits: Option<[f32; 2]>, motor: Option<Motor>) -> [Axis; 6] {
    std::array::from_fn(|at| if at == axis { Axis::Free { limits, motor } } else { Axis::Locked })
}

#[test]
fn joints_hold_slide_swing_and_drive() {
    let motor = Motor {
        target_position: 0.0,
        target_velocity: 1.0,
        stiffness: 0.0,
        damping: 1e4,
        max_force: 1e6,
    };
    for (axes, end) in [
        ([Axis::Locked; 6], [2.0, 0.0, 0.0]),
        (free_about(1, Some([-1.0, 0.0]), None), [2.0, -1.0, 0.0]),
        (free_about(5, Some([-0.5, 0.0]), None), [1.755, -0.959, 0.0]),
        (free_about(4, None, Some(motor)), [-0.832, 0.0, -1.819]),
    ] {
        let mut game = rules("").with_level(&joined(axes)).start();
        assert_near(game.run(120).entity("bob").motion.position, end, 0.2);
    }
}

#[test]
fn each_copy_of_a_prefab_has_its_own_place_parts_and_joints() {
    let source = "rules.rpc = { cut = { run = function(game) game:find('post'):destroy() end } }
        function rules.join(game, player)
            local root = game:spawn({ prefab = 'scenes/rig.rgs', owner = player,
                position = vec(0, 0, player.seat * 10), rotation = vec(0, math.pi, 0) })
            root.children[2].name = root.children[2].owner.name
        end";
    let mut game = rules(source).with_scene("scenes/rig.rgs", &joined([Axis::Locked; 6])).start();
    assert_near(game.run(30).entity("P1").motion.position, [-2.0, 0.0, 10.0], 0.05);
    game.call(1, "cut", &[]).run(60);
    assert!(game.entity("P1").motion.position.y < -4.0);
    assert_near(game.entity("P2").motion.position, [-2.0, 0.0, 20.0], 0.05);
}

#[test]
fn spawn_options_override_a_prefabs_body() {
    let prefab =
        Level { nodes: vec![Node { parent: None, ..ball("ball", [0.0, 7.0, 0.0]) }], ..level([]) };
    let source = "function rules.start(game)
        print(game:spawn({ prefab = 'scenes/ball.rgs', name = 'heavy', mass = 8, gravity = 0 }).mass)
        game:spawn({ prefab = 'scenes/ball.rgs', position = vec(5, 0, 0) })
    end";
    let mut game = rules(source).with_scene("scenes/ball.rgs", &prefab).start();
    assert_eq!(game.run(60).said(), "8");
    assert_near(game.entity("heavy").motion.position, [0.0, 7.0, 0.0], 0.0);
    assert_near(game.entity("ball").motion.velocity, [0.0, -9.81, 0.0], 0.01);
}

#[test]
fn load_changes_the_level_alone_and_restart_everything() {
    let source = "rules.state = { n = 0 }
        function rules.start(game) print(game.scene) end
        rules.rpc = {
            load = { run = function(game)
                game.state.n = 5
                game:spawn({ name = 'mine', shape = 'box' })
                game:load('scenes/moon.rgs')
                print(game:find('floor'), game:find('crater').name)
            end },
            again = { run = function(game) game:restart() end },
            home = { run = function(game) game:restart('scenes/main.rgs') end },
        }";
    let moon = Level { gravity: -Vec3::Y, ..level([marker("crater", [0.0; 3])]) };
    let mut game =
        rules(source).with_level(&level([floor(0.0)])).with_scene("scenes/moon.rgs", &moon).start();
    assert_eq!(game.run(1).call(1, "load", &[]).run(60).said(), "scenes/main.rgs, nil crater");
    assert_near(game.entity("mine").motion.velocity, [0.0, -1.0, 0.0], 0.01);
    assert_eq!(game.state()["n"], 5);
    assert_eq!(game.call(1, "again", &[]).run(2).said(), "scenes/moon.rgs");
    assert_eq!(game.call(1, "home", &[]).run(2).said(), "scenes/main.rgs");
    assert!(game.find("mine").is_none() && game.find("crater").is_none() && game.state()["n"] == 0);
}

#[test]
fn a_level_that_failed_to_load_takes_nothing_with_it() {
    let source = "function rules.start(game)
        print((pcall(game.load, game, 'scenes/broken.rgs')))
        game:spawn({ name = 'kept' })
        game:load('scenes/empty.rgs')
    end";
    let broken = level([scripted(marker("door", [0.0; 3]), "scripts/broken.lua", &[])]);
    let folder = rules(source).with("scripts/broken.lua", "error('no')");
    let folder = folder.with_scene("scenes/broken.rgs", &broken);
    let mut game = folder.with_scene("scenes/empty.rgs", &level([])).start();
    assert_eq!(game.run(1).said(), "false");
    assert!(game.find("kept").is_some());
}
