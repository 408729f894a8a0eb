//! Particles. Fyrox moves its own by a step in each update, however long that was, so these are
//! moved here and only drawn by it.

use std::sync::LazyLock;

use fyrox::core::pool::Handle;
use fyrox::core::rand::{Rng, thread_rng};
use fyrox::graph::{SceneGraph, SceneGraphNode};
use fyrox::material::shader::{Shader, ShaderResource};
use fyrox::material::{Material, MaterialResource};
use fyrox::resource::texture::TextureResource;
use fyrox::scene::base::BaseBuilder;
use fyrox::scene::graph::{Graph, GraphUpdateSwitches};
use fyrox::scene::node::Node;
use fyrox::scene::particle_system::particle::Particle;
use fyrox::scene::particle_system::{CoordinateSystem, ParticleSystem, ParticleSystemBuilder};
use kumpu_frame::{Color, Instance, Particles, Vec2, Vec3};

use super::cover::Cover;
use crate::{convert, picture};

/// For one emitter, and for all of them together.
const MOST_PARTICLES: usize = 4096;
const MOST_IN_A_WORLD: usize = 16 * MOST_PARTICLES;
pub const PICTURE_SIZE: u32 = 128;
/// The step for which particle systems are authored in the editor.
const AUTHORED_STEP: f32 = 1.0 / 60.0;

static SHADER: LazyLock<ShaderResource> = LazyLock::new(|| {
    let shader = Shader::from_string(include_str!("particles.shader"));
    ShaderResource::new_embedded(shader.expect("the particle shader parses"))
});

static DISC: LazyLock<MaterialResource> = LazyLock::new(|| {
    let radius = PICTURE_SIZE as f32 / 2.0;
    let pixel = |index: u32| {
        let place = Vec2::new((index % PICTURE_SIZE) as f32, (index / PICTURE_SIZE) as f32) + 0.5;
        [((radius - (place - radius).length()) * 64.0) as u8; 4]
    };
    let pixels = (0..PICTURE_SIZE * PICTURE_SIZE).flat_map(pixel).collect();
    material(picture::texture([PICTURE_SIZE; 2], pixels))
});

fn material(picture: TextureResource) -> MaterialResource {
    let mut material = Material::from_shader(SHADER.clone());
    material.bind("picture", picture);
    MaterialResource::new_embedded(material)
}

pub fn build(graph: &mut Graph, picture: Option<TextureResource>) -> Handle<Node> {
    // Its bounds are a cube of one metre, wherever its particles are.
    let base = BaseBuilder::new().with_frustum_culling(false).with_cast_shadows(false);
    let system = ParticleSystemBuilder::new(base)
        .with_material(picture.map_or_else(|| DISC.clone(), material))
        .with_coordinate_system(CoordinateSystem::World)
        .with_visible_distance(f32::MAX)
        .with_playing(false);
    graph.add_node(system.build_node())
}

/// `count` is what [`Emitter::advance`] has counted in one frame.
pub fn excess(count: usize) -> Option<String> {
    (count > MOST_IN_A_WORLD).then(|| {
        format!("the world has over {MOST_IN_A_WORLD} particles, so some are left out. Show fewer.")
    })
}

struct Mote {
    position: Vec3,
    velocity: Vec3,
    age: f32,
}

#[derive(Default)]
pub struct Emitter {
    motes: Vec<Mote>,
    /// The part of a particle that is due. There is none before the burst.
    due: Option<f32>,
}

impl Emitter {
    pub fn advance(
        &mut self,
        at: &Instance,
        kind: &Particles,
        dt: f32,
        count: &mut usize,
        cover: &mut Cover,
    ) -> Vec<Particle> {
        let fall = Vec3::NEG_Y * kind.gravity;
        let age = |mote: &mut Mote, dt: f32| {
            mote.position += (mote.velocity + fall * dt / 2.0) * dt;
            mote.velocity += fall * dt;
            mote.age += dt;
        };
        self.motes.iter_mut().for_each(|mote| age(mote, dt));
        self.motes.retain(|mote| mote.age < kind.life);
        // One more than fits, to tell that there are too many.
        let room = (MOST_IN_A_WORLD + 1 - *count).min(MOST_PARTICLES);
        self.motes.truncate(room);

        let (due, within) =
            self.due.map_or((kind.burst as f32, 0.0), |due| (due + kind.rate * dt, dt));
        self.due = Some(due.fract());
        let mut random = thread_rng();
        for _ in 0..(due as usize).min(room - self.motes.len()) {
            let height: f32 = random.gen_range(-1.0..1.0);
            let around = Vec2::from_angle(random.gen_range(0.0..std::f32::consts::TAU));
            let around = around * (1.0 - height * height).sqrt();
            let velocity = kind.velocity + Vec3::new(around.x, height, around.y) * kind.spread;
            let mut mote = Mote {
                position: at.position,
                velocity: at.rotation * (velocity * at.scale),
                age: 0.0,
            };
            // Those of one slow frame did not all appear at its end.
            age(&mut mote, within * random.gen_range(0.0..1.0));
            self.motes.push(mote);
        }

        let shown = MOST_IN_A_WORLD.saturating_sub(*count);
        *count += self.motes.len();

        let color = convert::color(at.color.unwrap_or(Color([255; 4])));
        let draw = |mote: &Mote| {
            let left = (1.0 - mote.age / kind.life).max(0.0);
            let size = kind.size * at.scale.max_element() * left.sqrt();
            let particle = Particle::default()
                .with_position(convert::vector(mote.position))
                .with_size(size)
                .with_color(
                    color.with_new_alpha((f32::from(color.a) * (3.0 * left).min(1.0)) as u8),
                );
            cover.admits(mote.position, size * size).then_some(particle)
        };
        self.motes.iter().take(shown).map_while(draw).collect()
    }
}

/// The particle systems of scenes and prefabs, stepped at the rate that they were made for.
#[derive(Default)]
pub struct Authored {
    systems: Vec<Handle<Node>>,
    lag: f32,
}

impl Authored {
    pub fn adopt(&mut self, graph: &mut Graph, root: Handle<Node>) {
        let playing =
            |node: &Node| node.component_ref::<ParticleSystem>().is_some_and(|it| it.is_playing());
        let found = graph.traverse_iter(root).filter(|(_, node)| playing(node));
        let first = self.systems.len();
        self.systems.extend(found.map(|(handle, _)| handle));
        play(graph, &self.systems[first..], false);
    }

    pub fn advance(
        &mut self,
        graph: &mut Graph,
        frame: Vec2,
        dt: f32,
        switches: &GraphUpdateSwitches,
    ) {
        self.systems.retain(|&handle| graph.is_valid_handle(handle));
        self.lag = if self.systems.is_empty() { 0.0 } else { self.lag + dt };
        play(graph, &self.systems, true);
        while self.lag >= AUTHORED_STEP {
            self.lag -= AUTHORED_STEP;
            let node_overrides = Some(self.systems.iter().copied().collect());
            let switches = GraphUpdateSwitches { node_overrides, ..switches.clone() };
            graph.update(frame.to_array().into(), AUTHORED_STEP, switches);
        }
        play(graph, &self.systems, false);
    }
}

fn play(graph: &mut Graph, systems: &[Handle<Node>], playing: bool) {
    for &handle in systems {
        if let Ok(system) = graph.try_get_mut_of_type::<ParticleSystem>(handle) {
            system.play(playing);
        }
    }
}
