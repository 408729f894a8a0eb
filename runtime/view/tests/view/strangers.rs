//! A downloaded game cannot exhaust the window, nor take what the shell needs to be drawn.

use fyrox::core::visitor::Visitor;
use fyrox::graph::{SceneGraph, SceneGraphNode};
use fyrox::gui::draw::CommandTexture;
use fyrox::gui::font::BUILT_IN_ITALIC;
use fyrox::scene::particle_system::emitter::{
    base::BaseEmitterBuilder, sphere::SphereEmitterBuilder,
};
use fyrox::scene::particle_system::{ParticleSystem, ParticleSystemBuilder};
use fyrox::scene::{Scene, base::BaseBuilder, node::Node, probe::ReflectionProbeBuilder};
use kumpu_frame::*;

use crate::files::{WIDE_SVG, game};
use crate::models::gltf;
use crate::painting::{paint, settle, size, texture};
use crate::screen::*;
use crate::world::{Viewer, ball, instance};

#[track_caller]
fn assert_told(problems: &[String], is_over: bool, part: &str) {
    let is_told = matches!(problems, [problem] if problem.contains(part));
    assert!(if is_over { is_told } else { problems.is_empty() }, "{problems:?}");
}

#[test]
fn widgets_paint_the_screen_only_so_many_times_and_the_shell_is_still_drawn() {
    let sheet = |id| block(id, 800.0, 600.0).with(|it| it.paint.background = WHITE);
    let [under, over, flood] = [99, 101, 1000].map(|count| {
        let mut screen = Screen::with_files(&[("assets/way.svg", WIDE_SVG)]);
        let sheets = widget(0, Kind::Stack, (1..=count).map(sheet));
        let (drawing, told) = settle(&mut screen, &sheets, &image(9999, "assets/way.svg"));
        assert_told(&told, count > 100, "over 100 times");
        assert_eq!(drawing.get_commands().len(), 2);
        drawing.get_triangles().len()
    });
    assert!(under < over && over == flood);
}

#[test]
fn a_game_that_fills_its_room_for_pictures_leaves_the_shell_its_own() {
    let svg = |at| format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {at} 1'/>");
    let files: Vec<_> = (1..=1100).map(|at| (format!("assets/{at}.svg"), svg(at))).collect();
    let mut named: Vec<_> = files.iter().map(|(path, svg)| (&**path, svg.as_bytes())).collect();
    named.push(("assets/way.svg", WIDE_SVG));
    for count in [1000, 1100] {
        let mut screen = Screen::with_files(&named);
        let images = files[..count].iter().zip(1..).map(|((path, _), id)| image(id, path));
        let all =
            widget(0, Kind::Stack, images.map(|it| it.size(Size::Units(2.0), Size::Units(2.0))));
        let (drawing, told) = settle(&mut screen, &all, &image(9999, "assets/way.svg"));
        assert_eq!(told.first().is_some_and(|it| it.contains("too many images")), count > 1024);
        let last = &drawing.get_commands().last().unwrap().texture;
        assert!(matches!(last, CommandTexture::Texture(last) if size(last) == [80, 40]));
    }
}

#[test]
fn an_svg_of_many_large_shapes_is_drawn_with_fewer_pixels() {
    let shapes = "<rect width='9' height='9'/>".repeat(1000);
    let svg = format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'>{shapes}</svg>");
    let mut screen = Screen::with_files(&[("assets/deep.svg", svg.as_bytes())]);
    screen.show(image(1, "assets/deep.svg").size(Size::Fill, Size::Fill));
    assert_eq!(size(&texture(&paint(&mut screen))), [253, 253]);
}

#[test]
fn a_world_holds_only_so_many_of_each_thing_and_has_room_again_when_they_go() {
    let sparks = |burst, size| Particles {
        image: None,
        burst,
        rate: 0.0,
        life: 9.0,
        size,
        velocity: Vec3::ZERO,
        spread: Vec3::ZERO,
        gravity: 0.0,
    };
    for (model, most, part) in [
        (Model::Light { radius: 1.0, intensity: 1.0 }, 1000, "1000 lights"),
        (Model::Particles(sparks(0, 1.0)), 2000, "2000 sources"),
        (Model::Particles(sparks(512, 0.01)), 128, "65536 particles"),
        (Model::Particles(sparks(10, 1e3)), 100, "particles cover"),
        (Model::Light { radius: 1e3, intensity: 1.0 }, 100, "lights cover"),
        (Model::Shape { shape: Shape::Box, size: Vec3::splat(2e3) }, 1000, "models cover"),
        (Model::Shape { shape: Shape::Box, size: Vec3::ONE }, 200_000, "200000 surfaces"),
        (Model::Shape { shape: Shape::Sphere, size: Vec3::splat(45.0) }, 52_083, "triangles"),
    ] {
        for count in [most, most + 1, most * 10] {
            let place =
                |key| Instance { position: Vec3::Z * 900.0, ..instance(key, model.clone()) };
            let mut viewer = Viewer::new(game(&[]), (0..count).map(place));
            assert_told(&viewer.problems(), count > most, part);
            assert!(viewer.node_count() < 2010);
            viewer.change(|world| world.instances = vec![ball(count)]);
            assert_eq!(viewer.drawn().len(), 1);
        }
    }
}

#[test]
fn copies_of_a_model_with_nodes_stop_at_a_limit() {
    let files = game(&[("assets/a.gltf", &gltf("a"))]);
    let copies = |count| (0..count).map(|key| instance(key, Model::File("assets/a.gltf".into())));
    let each = Viewer::new(files.clone(), copies(1)).nodes(0).count() as u64;
    let most = 50_000 / each;
    let mut viewer = Viewer::new(files, copies(most));
    assert_eq!(viewer.problems(), [""; 0]);
    viewer.change(|world| world.instances = copies(most * 10).collect());
    assert_told(&viewer.problems(), true, "50000 nodes");
    assert!(viewer.scenery.node(most - 1).is_some() && viewer.scenery.node(most).is_none());
}

/// Makes each of thirty glyphs two copies of the next, so that the first has a billion outlines.
fn endless_font() -> Vec<u8> {
    let mut font = BUILT_IN_ITALIC.data_source.as_ref().unwrap().bytes.to_vec();
    let face = rustybuzz::ttf_parser::Face::parse(&font, 0).unwrap();
    let table = |name| face.raw_face().table(rustybuzz::ttf_parser::Tag::from_bytes(name)).unwrap();
    let (glyphs, places) = (table(b"glyf").as_ptr().addr() - font.as_ptr().addr(), table(b"loca"));
    let width = places.len() / usize::from(face.number_of_glyphs() + 1);
    let number = |bytes: &[u8]| bytes.iter().fold(0, |all, &byte| all << 8 | usize::from(byte));
    let starts: Vec<_> = places.chunks(width).map(|it| glyphs + number(it) * 4 / width).collect();
    let roomy = (0..starts.len() - 1).filter(|&glyph| starts[glyph + 1] - starts[glyph] >= 22);
    for pair in roomy.take(31).collect::<Vec<_>>().windows(2) {
        let next = pair[1] as u16;
        let words = [0xffff, 0, 0, 9, 9, 0x22, next, 0, 0x02, next, 0].map(u16::to_be_bytes);
        font[starts[pair[0]]..][..22].copy_from_slice(words.as_flattened());
    }
    font
}

#[test]
fn a_font_whose_letters_hold_each_other_without_end_is_refused() {
    let mut screen = Screen::with_files(&[("assets/endless.ttf", &endless_font())]);
    let letters = Text { font: Some("assets/endless.ttf".into()), ..string("!ABC") };
    let (_, told) = settle(&mut screen, &widget(1, Kind::Text(letters), []), &text(2, "Leave"));
    assert_told(&told, true, "too complex");
}

pub fn scene_of(node: Node) -> String {
    let (mut scene, mut visitor) = (Scene::new(), Visitor::new());
    scene.graph.add_node(node);
    scene.save("Scene", &mut visitor).unwrap();
    visitor.save_ascii_to_string()
}

fn copies_of(scene: &str, count: u64) -> Viewer {
    let copies = (0..count).map(|key| instance(key, Model::File("scenes/a.rgs".into())));
    Viewer::new(game(&[("scenes/a.rgs", scene.as_bytes())]), copies)
}

#[test]
fn copies_of_one_heavy_node_stop_at_a_limit() {
    let probe = scene_of(ReflectionProbeBuilder::new(BaseBuilder::new()).build_node());
    for count in [31, 32, 310] {
        let mut viewer = copies_of(&probe, count);
        assert_told(&viewer.problems(), count > 31, "KiB in copies");
        assert!(viewer.scenery.node(30).is_some() && viewer.scenery.node(31).is_none());
    }
}

#[test]
fn a_scenes_particles_fly_and_those_that_make_fyrox_panic_cost_only_the_world() {
    let [mut sound, mut broken] = [1.0, f32::INFINITY].map(|radius| {
        let emitter = SphereEmitterBuilder::new(BaseEmitterBuilder::new().with_spawn_rate(100));
        let emitters = vec![emitter.with_radius(radius).build()];
        let system = ParticleSystemBuilder::new(BaseBuilder::new()).with_emitters(emitters);
        let mut viewer = copies_of(&scene_of(system.build_node()), 1);
        (0..3).for_each(|_| viewer.advance(0.1));
        viewer
    });
    assert_told(&broken.problems(), true, "cannot be drawn");
    assert_told(&sound.problems(), false, "");
    let system = sound.nodes(0).find_map(|node| node.component_ref::<ParticleSystem>());
    assert!(system.unwrap().particles().len() > 20);
}
