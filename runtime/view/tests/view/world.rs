use std::sync::Arc;
use std::time::Duration;

use fyrox::graph::SceneGraph;
use fyrox::material::MaterialResource;
use fyrox::scene::light::point::PointLight;
use fyrox::scene::mesh::Mesh;
use fyrox::scene::node::Node;
use fyrox::scene::particle_system::ParticleSystem;
use kumpu_frame::*;
use kumpu_pack::Version;
use kumpu_view::Scenery;

use crate::files::{game, problems};

pub const RED: Color = Color([255, 0, 0, 255]);

pub struct Viewer {
    pub scenery: Scenery,
    pub frame: Frame,
}

impl Viewer {
    pub fn new(files: Arc<Version>, instances: impl IntoIterator<Item = Instance>) -> Self {
        let frame = Frame { world: Some(world(files, instances)), ..Frame::default() };
        let mut viewer = Self { scenery: Scenery::new(Default::default()).unwrap(), frame };
        viewer.advance(0.0);
        viewer
    }

    /// Shows the frame after `dt` seconds, and then until all that it names has loaded.
    pub fn advance(&mut self, dt: f32) {
        self.scenery.show(&self.frame, dt);
        self.frame.sounds.clear();
        while self.scenery.is_loading() {
            std::thread::sleep(Duration::from_millis(2));
            self.scenery.show(&self.frame, 0.0);
        }
    }

    pub fn change(&mut self, change: impl FnOnce(&mut World)) {
        change(self.frame.world.as_mut().unwrap());
        self.advance(0.0);
    }

    /// The nodes of an instance.
    pub fn nodes(&self, key: u64) -> impl Iterator<Item = &Node> {
        let root = self.scenery.node(key).expect("it is shown");
        self.scenery.scene().graph.traverse_iter(root).map(|(_, node)| node)
    }

    pub fn mesh(&self, key: u64) -> &Mesh {
        self.nodes(key).find_map(|node| node.cast::<Mesh>()).unwrap()
    }

    pub fn material(&self, key: u64) -> MaterialResource {
        self.mesh(key).surfaces()[0].material().clone()
    }

    pub fn problems(&mut self) -> Vec<String> {
        problems(self.scenery.take_problems())
    }

    pub fn node_count(&self) -> u32 {
        self.scenery.scene().graph.node_count()
    }
}

pub fn world(files: Arc<Version>, instances: impl IntoIterator<Item = Instance>) -> World {
    let camera = Camera { position: Vec3::ZERO, rotation: Quat::IDENTITY, fov: 1.0 };
    let instances = instances.into_iter().collect();
    World { files, scene: None, camera, sky: None, instances, lines: Vec::new() }
}

pub fn instance(key: u64, model: Model) -> Instance {
    let (position, rotation, scale) = (Vec3::ZERO, Quat::IDENTITY, Vec3::ONE);
    Instance { key, model, position, rotation, scale, color: None, animation: None }
}

pub fn ball(key: u64) -> Instance {
    instance(key, Model::Shape { shape: Shape::Sphere, size: Vec3::ONE })
}

#[test]
fn an_instance_keeps_its_node_while_it_moves_and_leaves_nothing_behind() {
    let mut viewer = Viewer::new(game(&[]), []);
    let empty = viewer.node_count();
    viewer.change(|world| world.instances = vec![ball(1), ball(2)]);
    let node = viewer.scenery.node(2);
    viewer.change(|world| world.instances = vec![Instance { position: Vec3::X, ..ball(2) }]);
    assert_eq!((viewer.scenery.node(1), viewer.scenery.node(2)), (None, node));
    assert_eq!(viewer.mesh(2).global_position().x, 1.0);

    viewer.frame.world = None;
    viewer.advance(0.0);
    assert_eq!(viewer.node_count(), empty);
    assert!(!*viewer.scenery.scene().enabled);
}

#[test]
fn every_shape_is_as_large_as_its_size() {
    let size = Vec3::new(1.0, 3.3, 2.0);
    for shape in [Shape::Sphere, Shape::Box, Shape::Capsule, Shape::Cylinder, Shape::Cone] {
        let viewer = Viewer::new(game(&[]), [instance(1, Model::Shape { shape, size })]);
        let bounds = viewer.mesh(1).accurate_world_bounding_box(&viewer.scenery.scene().graph);
        for corner in [bounds.max, -bounds.min] {
            assert!(
                Vec3::from(<[f32; 3]>::from(corner)).abs_diff_eq(size / 2.0, 1e-4),
                "{shape:?}"
            );
        }
    }
}

#[test]
fn a_tint_colours_one_instance_is_shared_by_its_like_and_can_be_taken_off() {
    let red = |key| Instance { color: Some(RED), ..ball(key) };
    let mut viewer = Viewer::new(game(&[]), [red(1), red(2), ball(3)]);
    assert!(viewer.material(1) == viewer.material(2) && viewer.material(1) != viewer.material(3));
    let material = viewer.material(1).data_ref().clone();
    let color = material.property_group_ref("properties").unwrap().property_ref("diffuseColor");
    assert_eq!(color.unwrap().as_color(), Some(fyrox::core::color::Color::RED));
    viewer.change(|world| world.instances[0].color = None);
    assert!(viewer.material(1) == viewer.material(3));
}

#[test]
fn a_light_follows_its_instance() {
    let mut viewer =
        Viewer::new(game(&[]), [instance(1, Model::Light { radius: 5.0, intensity: 1.0 })]);
    let dimmed = instance(1, Model::Light { radius: 2.0, intensity: 0.5 });
    viewer.change(|world| world.instances[0] = Instance { color: Some(RED), ..dimmed });
    let light = viewer.nodes(1).find_map(|node| node.cast::<PointLight>()).unwrap();
    let base = light.base_light_ref();
    assert_eq!((light.radius(), base.intensity(), base.color().g), (2.0, 0.5, 0));
}

fn sparks(burst: u32, rate: f32) -> Viewer {
    let (velocity, spread) = (Vec3::X * 4.0, Vec3::ZERO);
    let kind = Particles {
        image: None,
        burst,
        rate,
        life: 1.0,
        size: 1.0,
        velocity,
        spread,
        gravity: 8.0,
    };
    Viewer::new(game(&[]), [instance(1, Model::Particles(kind))])
}

fn particles(viewer: &Viewer) -> Vec<Vec3> {
    let system = viewer.nodes(1).find_map(|node| node.cast::<ParticleSystem>()).unwrap();
    system.particles().iter().map(|particle| <[f32; 3]>::from(particle.position).into()).collect()
}

#[test]
fn a_burst_flies_the_same_way_at_any_frame_rate_and_then_is_gone() {
    for frames in [2, 60] {
        let mut viewer = sparks(12, 0.0);
        (0..frames).for_each(|_| viewer.advance(0.5 / frames as f32));
        assert_eq!(particles(&viewer).len(), 12);
        assert!(particles(&viewer)[0].abs_diff_eq(Vec3::new(2.0, -1.0, 0.0), 1e-3));
        (0..3).for_each(|_| viewer.advance(0.2));
        assert_eq!(particles(&viewer), []);
    }
}

#[test]
fn an_emitter_keeps_to_its_rate_and_to_a_limit() {
    let mut viewer = sparks(0, 8.0);
    (0..16).for_each(|_| viewer.advance(1.0 / 32.0));
    assert_eq!(particles(&viewer).len(), 4);

    let mut viewer = sparks(u32::MAX, 0.0);
    assert_eq!(particles(&viewer).len(), 4096);
    viewer.change(|world| {
        world.instances =
            (0..20).map(|key| Instance { key, ..world.instances[0].clone() }).collect();
    });
    let systems =
        (0..20).flat_map(|key| viewer.nodes(key)).filter_map(|it| it.cast::<ParticleSystem>());
    assert_eq!(systems.map(|system| system.particles().len()).sum::<usize>(), 65536);
}
