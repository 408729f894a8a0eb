use std::sync::Arc;
use std::time::Duration;

use fyrox::core::algebra::Matrix4;
use fyrox::core::color::Color as Rgba;
use fyrox::graph::{SceneGraph, SceneGraphNode};
use fyrox::material::MaterialResource;
use fyrox::renderer::bundle::{
    RenderDataBundle, RenderDataBundleStorage, RenderDataBundleStorageOptions, SurfaceInstanceData,
};
use fyrox::renderer::observer::ObserverPosition;
use fyrox::scene::collider::BitMask;
use fyrox::scene::light::point::PointLight;
use fyrox::scene::mesh::Mesh;
use fyrox::scene::mesh::buffer::{VertexAttributeUsage, VertexReadTrait};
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

    /// What the renderer gets in a pass, from a camera that sees 100 m in each direction.
    pub fn bundles(&self, pass: &str) -> Vec<RenderDataBundle> {
        let projection_matrix =
            Matrix4::new_orthographic(-100.0, 100.0, -100.0, 100.0, -100.0, 100.0);
        let observer = ObserverPosition {
            view_matrix: Matrix4::identity(),
            projection_matrix,
            ..Default::default()
        };
        let (graph, options) =
            (&self.scenery.scene().graph, RenderDataBundleStorageOptions { collect_lights: false });
        let cache = &mut Default::default();
        RenderDataBundleStorage::from_graph(
            graph,
            BitMask::all(),
            0.0,
            &observer,
            pass.into(),
            options,
            cache,
        )
        .bundles
    }

    /// The x and the colour of each surface that is drawn, from left to right.
    pub fn drawn(&self) -> Vec<(f32, Option<Rgba>)> {
        let mut drawn = Vec::new();
        for bundle in self.bundles("GBuffer") {
            for call in &bundle.instances {
                let is_plain =
                    bundle.material.data_ref().shader().data_ref().definition.name == "KumpuPlain";
                for pose in poses(call) {
                    let own = pose.row(3).map(|part| (part * 255.0).round() as u8);
                    let own = Some(Rgba::from_rgba(own[0], own[1], own[2], own[3]))
                        .filter(|own| *own != Rgba::WHITE);
                    drawn.push((pose.m14, if is_plain { own } else { color(&bundle.material) }));
                }
            }
        }
        drawn.sort_by(|a, b| a.0.total_cmp(&b.0));
        drawn
    }

    pub fn problems(&mut self) -> Vec<String> {
        problems(self.scenery.take_problems())
    }

    pub fn node_count(&self) -> u32 {
        self.scenery.scene().graph.node_count()
    }
}

/// Of each copy that a call draws. Kumpu's own shader has the copy's colour in the last row.
fn poses(call: &SurfaceInstanceData) -> Vec<Matrix4<f32>> {
    let few = call.blend_shapes_weights.chunks(16).map(Matrix4::from_column_slice);
    let poses: Vec<_> = few.chain(call.bone_matrices.iter().copied()).collect();
    if poses.is_empty() { vec![call.world_transform] } else { poses }
}

pub fn color(material: &MaterialResource) -> Option<Rgba> {
    material.data_ref().property_group_ref("properties")?.property_ref("diffuseColor")?.as_color()
}

pub fn at(x: f32, instance: Instance) -> Instance {
    Instance { position: Vec3::X * x, ..instance }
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
fn instances_come_move_and_go_and_leave_nothing_behind() {
    let lamp = instance(3, Model::Light { radius: 1.0, intensity: 1.0 });
    let mut viewer = Viewer::new(game(&[]), []);
    let empty = viewer.node_count();
    viewer.change(|world| world.instances = vec![at(1.0, ball(1)), at(2.0, ball(2)), lamp.clone()]);
    assert_eq!(viewer.drawn(), [(1.0, None), (2.0, None)]);
    let node = viewer.scenery.node(3).unwrap();
    viewer.change(|world| world.instances = vec![at(5.0, ball(2)), at(6.0, lamp)]);
    assert_eq!(viewer.drawn(), [(5.0, None)]);
    assert_eq!(viewer.scenery.scene().graph[node].global_position().x, 6.0);

    viewer.frame.world = None;
    viewer.advance(0.0);
    assert_eq!((viewer.node_count(), viewer.drawn().len()), (empty, 0));
    assert!(!*viewer.scenery.scene().enabled);
}

#[test]
fn every_shape_is_as_large_as_its_size() {
    let size = Vec3::new(1.0, 3.3, 2.0);
    for shape in [Shape::Sphere, Shape::Box, Shape::Capsule, Shape::Cylinder, Shape::Cone] {
        let viewer = Viewer::new(game(&[]), [instance(1, Model::Shape { shape, size })]);
        let [bundle] = &viewer.bundles("GBuffer")[..] else { panic!("not one surface") };
        let mesh = bundle.data.data_ref();
        let points = mesh.vertex_buffer.iter().map(|vertex| {
            let point = vertex.read_3_f32(VertexAttributeUsage::Position).unwrap();
            let point = poses(&bundle.instances[0])[0] * point.push(1.0);
            Vec3::new(point.x, point.y, point.z)
        });
        let (low, high) =
            points.fold((Vec3::MAX, Vec3::MIN), |all, it| (all.0.min(it), all.1.max(it)));
        assert!(high.abs_diff_eq(size / 2.0, 1e-4) && low.abs_diff_eq(-high, 1e-4), "{shape:?}");
    }
}

#[test]
fn a_tint_colours_one_instance_and_can_be_taken_off() {
    let mut viewer =
        Viewer::new(game(&[]), [Instance { color: Some(RED), ..ball(1) }, at(1.0, ball(2))]);
    assert_eq!(viewer.drawn(), [(0.0, Some(Rgba::RED)), (1.0, None)]);
    viewer.change(|world| world.instances[0].color = None);
    assert_eq!(viewer.drawn(), [(0.0, None), (1.0, None)]);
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
        size: 0.0,
        velocity,
        spread,
        gravity: 8.0,
    };
    Viewer::new(game(&[]), [instance(1, Model::Particles(kind))])
}

fn particles(viewer: &Viewer) -> Vec<Vec3> {
    let system = viewer.nodes(1).find_map(|node| node.component_ref::<ParticleSystem>()).unwrap();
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
    let systems = (0..20)
        .flat_map(|key| viewer.nodes(key))
        .filter_map(|it| it.component_ref::<ParticleSystem>());
    assert_eq!(systems.map(|system| system.particles().len()).sum::<usize>(), 65536);
}
