//! Something that exists on one screen alone.

use std::sync::Arc;

use kumpu_frame::{Instance, Model, Particles, Shape, Vec3};
use kumpu_pack::Version;

use super::look::Look;
use crate::read::{Field, IMAGES, Read};

const KEYS: &[&str] =
    &["id", "position", "shape", "size", "light", "intensity", "particles", "velocity", "grow"];
const PARTICLE_KEYS: [&str; 8] =
    ["burst", "rate", "life", "size", "velocity", "spread", "gravity", "image"];
const SHAPES: &[(&str, Shape)] = &[
    ("sphere", Shape::Sphere),
    ("box", Shape::Box),
    ("capsule", Shape::Capsule),
    ("cylinder", Shape::Cylinder),
    ("cone", Shape::Cone),
];
const MAX_PARTICLES: f32 = 1_000.0;
pub const MAX_SECONDS: f32 = 60.0;

#[derive(Default)]
pub struct Thing {
    pub id: Option<Arc<str>>,
    /// Nothing for a bare label.
    pub model: Option<Model>,
    pub position: Vec3,
    pub look: Look,
    velocity: Vec3,
    grow: f32,
}

impl Thing {
    pub fn of_file(path: Arc<str>) -> Self {
        Self { model: Some(Model::File(path)), ..Self::default() }
    }

    pub fn read(table: Field, files: &Version) -> Read<Self> {
        let mut thing = Self::default();
        let (mut shape, mut size) = (None, Vec3::ONE);
        let (mut light, mut intensity) = (None, 1.0);
        let mut particles = None;
        table.properties(table.owner, |field| {
            match field.key {
                "id" => thing.id = Some(field.name()?),
                "position" => thing.position = field.vector()?,
                "shape" => shape = Some(field.choice(SHAPES)?),
                "size" => size = field.extent()?,
                "light" => light = Some(field.within(0.0..=10_000.0)?),
                "intensity" => intensity = field.within(0.0..=1_000.0)?,
                "particles" => particles = Some(read_particles(field, files)?),
                "velocity" => thing.velocity = field.vector()?,
                "grow" => thing.grow = field.number()?,
                _ => thing.look.set(field, files, KEYS)?,
            }
            Ok(())
        })?;
        let models = [
            shape.map(|shape| Model::Shape { shape, size }),
            thing.look.model.take().map(Model::File),
            light.map(|radius| Model::Light { radius, intensity }),
            particles.map(Model::Particles),
        ];
        let count = models.iter().flatten().count();
        if count > 1 || count == 0 && thing.look.label.is_none() {
            return Err(format!(
                "{}: expected one of shape, model, light and particles, got {count} of them",
                table.owner
            ));
        }
        thing.model = models.into_iter().flatten().next();
        Ok(thing)
    }

    /// How long it lasts as an effect, unless the view says.
    pub fn natural_seconds(&self) -> f32 {
        match &self.model {
            Some(Model::Particles(particles)) if particles.rate == 0.0 => particles.life,
            _ => 2.0,
        }
    }

    /// Returns how long the last of its particles still lives.
    pub fn stop_emitting(&mut self) -> f32 {
        match &mut self.model {
            Some(Model::Particles(particles)) if particles.rate > 0.0 => {
                particles.rate = 0.0;
                particles.life
            }
            _ => 0.0,
        }
    }

    pub fn position_at(&self, age: f32) -> Vec3 {
        self.position + self.velocity * age
    }

    pub fn instance(&self, key: u64, age: f32) -> Option<Instance> {
        Some(Instance {
            key,
            model: self.model.clone()?,
            position: self.position_at(age),
            rotation: self.look.rotation.unwrap_or_default(),
            scale: (self.look.scale.unwrap_or(Vec3::ONE) + self.grow * age).max(Vec3::ZERO),
            color: self.look.color,
            animation: self.look.animation(None),
        })
    }
}

fn read_particles(table: Field, files: &Version) -> Read<Particles> {
    let mut particles = Particles {
        image: None,
        burst: 0,
        rate: 0.0,
        life: 1.0,
        size: 0.3,
        velocity: Vec3::ZERO,
        spread: Vec3::splat(3.0),
        gravity: 0.0,
    };
    table.properties("particles", |field| {
        match field.key {
            "burst" => particles.burst = field.within(0.0..=MAX_PARTICLES)? as u32,
            "rate" => particles.rate = field.within(0.0..=MAX_PARTICLES)?,
            "life" => particles.life = field.within(0.01..=MAX_SECONDS)?,
            "size" => particles.size = field.within(0.0..=1_000.0)?,
            "velocity" => particles.velocity = field.vector()?,
            "spread" => particles.spread = field.extent()?,
            "gravity" => particles.gravity = field.number()?,
            "image" => particles.image = Some(field.file(files, IMAGES)?),
            _ => return field.unknown(PARTICLE_KEYS),
        }
        Ok(())
    })?;
    Ok(particles)
}
