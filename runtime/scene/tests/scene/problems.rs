use std::path::Path;

use fyrox::core::TypeUuidProvider;
use fyrox::scene::collider::ColliderShape;
use fyrox::scene::{dim2, joint::JointBuilder, rigidbody::RigidBodyType};
use kumpu_pack::Version;
use kumpu_scene::{Baker, LuaScript, problems};

use crate::{drawing::textured, fixture::*};

#[track_caller]
fn assert_problems(game: &Game, expected: &[&str]) {
    let found: Vec<_> = problems(&game.files).iter().map(ToString::to_string).collect();
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for text in expected {
        assert!(found.iter().any(|problem| problem.contains(text)), "{text} in {found:#?}");
    }
}

#[test]
fn all_that_a_level_leaves_out_is_named_with_its_node() {
    let mut scene = empty();
    collider(&mut scene, at("orphan", [0.0; 3]), ColliderShape::ball(1.0));
    let stretched = wall(&mut scene, at("stretched", [0.0; 3]));
    scene.graph[stretched].set_uniform_scale(2.0);
    body(&mut scene, at("hollow", [0.0; 3]), RigidBodyType::Static, ColliderShape::trimesh(vec![]));
    dim2::rigidbody::RigidBodyBuilder::new(at("flat", [0.0; 3])).build(&mut scene.graph);
    JointBuilder::new(at("loose", [0.0; 3])).build(&mut scene.graph);
    pivot(&mut scene, at("door", [0.0; 3]).with_script(LuaScript::new("scripts/gone.lua")));

    let mut game = Game::with(&mut scene);
    assert_problems(
        &game,
        &[
            "scenes/main.rgs: node 'orphan': this collider has no body",
            "node 'collider' of 'stretched': physics ignores the scale",
            "a mesh collider has no triangles",
            "node 'flat': 2D physics is not simulated",
            "node 'loose': this joint is left out",
            "node 'door': its behaviour's script, scripts/gone.lua, is missing",
        ],
    );
    assert!(game.bake().is_ok(), "the rest of the scene still plays");
}

#[test]
fn a_missing_or_damaged_picture_is_a_problem() {
    let mut game = Game::new();
    let mut scene = textured(&mut game, "assets/sign.png");
    game.save(MAIN, &mut scene);
    assert_problems(&game, &[]);
    game.write("assets/sign.png", "not a picture");
    assert_problems(&game, &["node 'sign': it uses assets/sign.png, which is damaged"]);
    game.files.remove("assets/sign.png");
    assert_problems(&game, &["node 'sign': it uses a file that is missing"]);
}

#[test]
fn a_rust_script_and_a_copied_meta_file_are_problems() {
    let mut scene = empty();
    pivot(&mut scene, at("door", [0.0; 3]).with_script(LuaScript::new("scripts/door.lua")));
    let foreign = "12345678-1234-1234-1234-123456789012";
    let mut game = Game::new();
    game.write(MAIN, text(&mut scene).replace(&LuaScript::type_uuid().to_string(), foreign));
    game.save("scenes/twin.rgs", &mut empty());
    game.files.insert("scenes/twin.rgs.meta".into(), game.files["scenes/main.rgs.meta"].clone());
    assert_problems(&game, &["a Rust script", "same id as scenes/main.rgs.meta"]);
}

#[test]
fn every_scene_in_the_repository_is_text_and_free_of_problems() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let examples = root.join("examples").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for game in examples.chain([root]).filter(|game| game.join("game.toml").exists()) {
        let version = Version::load(&game, &mut Baker::default()).unwrap();
        assert_eq!(problems(version.files()), [], "{}", game.display());
        for (path, file) in version.files().iter().filter(|(path, _)| path.ends_with(".rgs")) {
            assert!(file.bytes.starts_with(b"FTAX"), "{path}");
        }
    }
}
