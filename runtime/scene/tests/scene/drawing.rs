use fyrox::core::algebra::Vector3;
use fyrox::material::{Material, MaterialResource};
use fyrox::resource::{model::Model, texture::Texture};
use fyrox::scene::mesh::buffer::{VertexAttributeUsage, VertexReadTrait, VertexWriteTrait};
use fyrox::scene::{Scene, graph::Graph};
use kumpu_level::NodeId;
use kumpu_pack::File;
use kumpu_scene::Parts;

use crate::fixture::*;

#[test]
fn each_entity_is_drawn_once_at_its_own_origin_with_no_physics() {
    let mut scene = empty();
    let look = mesh(&mut scene, at("look", [0.0, 1.0, 0.0]), cube(1.0));
    let wall = wall(&mut scene, turned("wall", [5.0, 0.0, 0.0], [0.3, 0.2, 0.1]).with_child(look));
    let flower = mesh(&mut scene, at("flower", [0.0; 3]), cube(1.0));
    let group = pivot(&mut scene, at("group", [0.0, 0.0, 7.0]).with_child(wall).with_child(flower));
    scene.graph[group].set_uniform_scale(2.0);
    let mut game = Game::with(&mut scene);
    let parts = Parts::new(game.load(MAIN));

    let drawn = |id| {
        let mut graph = Graph::new();
        parts.copy(id, &mut graph).unwrap();
        graph.update_hierarchical_data();
        assert!(graph.linear_iter().all(|node| node.is_pivot() || node.is_mesh()));
        let meshes: Vec<_> = graph.linear_iter().filter(|node| node.is_mesh()).collect();
        assert_eq!(meshes.len(), 1);
        (meshes[0].name_owned(), meshes[0].global_position())
    };
    assert_eq!(drawn(NodeId::ROOT), ("flower".into(), Vector3::new(0.0, 0.0, 7.0)));
    let (name, position) = drawn(node(&game.level(MAIN), "wall").id);
    assert!(name == "look" && (position - Vector3::y() * 2.0).norm() < 1e-4, "{name} {position}");
}

pub fn textured(game: &mut Game, picture: &str) -> Scene {
    game.write(picture, png(1, 10));
    game.library.switch(&game.files);
    let mut material = Material::standard();
    material.bind("diffuseTexture", game.library.request::<Texture>(picture).unwrap());
    let mut scene = empty();
    let sign = mesh(&mut scene, at("sign", [0.0; 3]), cube(1.0));
    scene.graph[sign].as_mesh_mut().surfaces_mut()[0]
        .set_material(MaterialResource::new_embedded(material));
    scene
}

#[test]
fn a_saved_picture_reloads_the_scenes_that_use_it_and_no_others() {
    let mut game = Game::new();
    let mut scene = textured(&mut game, "assets/sign.png");
    game.save(MAIN, &mut scene);
    game.save("scenes/other.rgs", &mut empty());
    let shade = |game: &mut Game| {
        let scene = game.open(MAIN);
        let material = scene.graph[find(&scene, "sign")].as_mesh().surfaces()[0].material().clone();
        let texture = material.data_ref().texture("diffuseTexture").unwrap();
        game.library.wait("", &texture).unwrap();
        (texture.data_ref().data()[0], scene)
    };
    let (before, _still_shown) = shade(&mut game);

    game.write("assets/sign.png", png(1, 200));
    assert_eq!(Vec::from_iter(game.library.switch(&game.files)), ["assets/sign.png", MAIN]);
    assert_eq!((before, shade(&mut game).0), (10, 200));
    assert!(game.library.switch(&game.files).is_empty());
}

#[test]
fn a_file_loads_without_a_meta_file_and_a_wrong_path_is_an_error() {
    let mut game = Game::new();
    game.files.insert("assets/dot.png".into(), File::new(png(1, 10)));
    game.library.switch(&game.files);
    let dot = game.library.request::<Texture>("assets/dot.png").unwrap();
    assert_eq!(game.library.wait("assets/dot.png", &dot), Ok(()));

    let refusal = |path| game.library.request::<Model>(path).unwrap_err().message;
    assert!(refusal("assets/Dot.png").contains("Did you mean 'assets/dot.png'?"));
    assert!(refusal("../x.rgs").contains("no such file"));
    assert!(refusal("assets/dot.png").contains("cannot be used as a Model"));
}

#[test]
fn a_gltf_model_with_inline_data_loads_and_its_bones_are_not_markers() {
    let mut game = Game::new();
    let model = r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "toe"}],
        "buffers": [{"byteLength": 2, "uri": "data:application/octet-stream;base64,+/A="}]}"#;
    game.write("assets/foot.gltf", model);
    let mut scene = empty();
    game.instance("assets/foot.gltf", &mut scene);
    assert!(find(&scene, "toe").is_some());
    game.save(MAIN, &mut scene);
    assert_eq!(game.level(MAIN).nodes.len(), 1);
}

#[test]
fn a_mesh_without_tangents_is_given_some_so_that_it_can_be_lit() {
    let mut data = cube(1.0);
    for mut vertex in data.vertex_buffer.modify().iter_mut() {
        vertex.write_4_f32(VertexAttributeUsage::Tangent, Default::default()).unwrap();
    }
    let mut scene = empty();
    mesh(&mut scene, at("star", [0.0; 3]), data);
    let mut drawn = empty();
    Parts::new(Game::with(&mut scene).load(MAIN)).copy_all(&mut drawn.graph);

    let data = drawn.graph[find(&drawn, "star")].as_mesh().surfaces()[0].data();
    for vertex in data.data_ref().vertex_buffer.iter() {
        let normal = vertex.read_3_f32(VertexAttributeUsage::Normal).unwrap();
        let tangent = vertex.read_4_f32(VertexAttributeUsage::Tangent).unwrap();
        assert_eq!((normal.cross(&tangent.xyz()).norm(), tangent.w), (1.0, 1.0));
    }
}

#[test]
fn a_sky_a_lightmap_and_a_clip_come_through_and_the_usual_sky_is_shared() {
    let mut game = Game::with(&mut crate::samples::everything_else());
    let scene = game.open(MAIN);
    let sky = scene.skybox_ref().unwrap().cubemap().unwrap();
    assert!(sky.data_ref().data().contains(&2));
    let material = scene.graph[find(&scene, "lit")].as_mesh().surfaces()[0].material().clone();
    assert_eq!(material.data_ref().texture("lightmapTexture").unwrap().data_ref().data(), [1; 4]);

    let mut drawn = empty();
    Parts::new(game.load(MAIN)).copy_all(&mut drawn.graph);
    (0..2).for_each(|_| drawn.update([64.0; 2].into(), 0.25, Default::default()));
    assert!(drawn.graph[find(&drawn, "moved")].local_transform().position().x > 0.0);

    game.save(MAIN, &mut Scene::new());
    let usual = fyrox::scene::skybox::SkyBoxKind::built_in_skybox();
    assert_eq!(game.open(MAIN).skybox_ref().unwrap().cubemap(), usual.cubemap());
}

#[test]
fn a_save_that_changes_a_shared_material_reaches_every_node_that_has_it() {
    let (mut game, mut scene) = (Game::new(), empty());
    let material = MaterialResource::new_embedded(Material::standard());
    for name in ["first", "second"] {
        let node = mesh(&mut scene, at(name, [0.0; 3]), cube(1.0));
        scene.graph[node].as_mesh_mut().surfaces_mut()[0].set_material(material.clone());
    }
    for shade in [1, 2, 1] {
        material.data_ref().bind("diffuseTexture", crate::samples::texture(shade));
        for bytes in [text(&mut scene).into(), visit(&mut scene).save_binary_to_vec().unwrap()] {
            game.write(MAIN, bytes);
            let loaded = game.open(MAIN);
            for node in ["first", "second"].map(|name| &loaded.graph[find(&loaded, name)]) {
                let material = node.as_mesh().surfaces()[0].material().data_ref();
                assert_eq!(material.texture("diffuseTexture").unwrap().data_ref().data()[0], shade);
            }
        }
    }
}
