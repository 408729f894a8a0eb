//! Keeps a Fyrox graph equal to the instances of the latest frame.

mod recipe;

use std::sync::Arc;

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::scene::base::BaseBuilder;
use fyrox::scene::graph::Graph;
use fyrox::scene::light::point::PointLight;
use fyrox::scene::mesh::MeshBuilder;
use fyrox::scene::mesh::surface::SurfaceBuilder;
use fyrox::scene::node::Node;
use fyrox::scene::particle_system::ParticleSystem;
use kumpu_frame::{Color, Instance, Model, Shape, Vec3, World};
use kumpu_pack::Version;
use rustc_hash::FxHashMap;

use super::animation::{self, Animator};
use super::cover::Covers;
use super::crowd::Crowd;
use super::load::{Copies, Excess, Load};
use super::models::{self, Models};
use super::particles::{self, Authored, Emitter};
use super::shapes::{Eye, Shapes};
use super::tint::{Tints, Untinted};
use crate::convert;
use crate::picture::Pictures;
use crate::problems::{Problems, VIEW};
use recipe::Recipe;

#[derive(Default)]
struct Shown {
    recipe: Recipe,
    load: Load,
    /// What the recipe was chosen for.
    model: Option<Model>,
    is_built: bool,
    /// The revision of the models at that time.
    revision: u64,
    root: Handle<Node>,
    /// As the nodes now have it.
    applied: Option<Instance>,
    untinted: Option<Untinted>,
    animator: Option<Box<Animator>>,
    emitter: Emitter,
    frame: u64,
}

impl Shown {
    fn take_down(&mut self, graph: &mut Graph) {
        remove(graph, std::mem::take(&mut self.root));
        (self.applied, self.untinted, self.animator, self.is_built) = (None, None, None, false);
    }
}

/// All that instances are made from.
pub struct Sources<'a> {
    pub files: &'a Version,
    pub models: &'a mut Models,
    pub problems: &'a mut Problems,
    pub eye: Eye,
}

pub struct Instances {
    crowd: Crowd,
    shown: FxHashMap<u64, Shown>,
    shapes: Shapes,
    tints: Tints,
    pictures: Pictures,
    pub authored: Authored,

    /// These four are of this frame, so far.
    particles: usize,
    covers: Covers,
    load: Load,
    copies: Copies,
    frame: u64,
}

fn path(model: &Model) -> Option<&Arc<str>> {
    models::source(model).map(|(path, _)| path)
}

impl Instances {
    pub fn new(graph: &mut Graph) -> Self {
        Self {
            crowd: Crowd::new(graph),
            shown: FxHashMap::default(),
            shapes: Shapes::default(),
            tints: Tints::default(),
            pictures: Pictures::default(),
            authored: Authored::default(),
            particles: 0,
            covers: Covers::new(Vec3::ZERO),
            load: Load::default(),
            copies: Copies::default(),
            frame: 0,
        }
    }

    pub fn node(&self, key: u64) -> Option<Handle<Node>> {
        self.shown.get(&key).map(|shown| shown.root).filter(|root| root.is_some())
    }

    pub fn update(&mut self, graph: &mut Graph, world: &World, sources: &mut Sources, dt: f32) {
        self.frame += 1;
        (self.particles, self.load, self.copies) = Default::default();
        self.covers = Covers::new(sources.eye.position);
        self.crowd.start(graph);
        let (mut shown, mut excess) = (std::mem::take(&mut self.shown), None);
        for instance in &world.instances {
            let admitted = match instance.model {
                Model::Shape { shape, size } => self.add_shape(instance, shape, size, sources.eye),
                _ => self.follow(
                    graph,
                    shown.entry(instance.key).or_default(),
                    instance,
                    sources,
                    dt,
                ),
            };
            excess = excess.or(admitted.err());
        }
        for (_, gone) in shown.extract_if(|_, shown| shown.frame != self.frame) {
            remove(graph, gone.root);
        }
        self.shown = shown;
        self.crowd.finish(graph);
        let counts =
            excess.map(Excess::message).into_iter().chain(particles::excess(self.particles));
        for message in counts.chain(self.covers.excess()) {
            sources.problems.report(sources.files, VIEW, message);
        }
        self.tints.forget_unused();
        self.pictures.forget_unused_files();
        self.pictures.forget_unused_textures();
    }

    pub fn clear(&mut self, graph: &mut Graph) {
        for (_, shown) in self.shown.drain() {
            remove(graph, shown.root);
        }
        self.crowd.start(graph);
        self.crowd.finish(graph);
    }

    /// See [`super::Scenery::nodes_for`].
    pub fn nodes_for(
        &mut self,
        graph: &mut Graph,
        new: &Instance,
        sources: &mut Sources,
    ) -> Option<(Handle<Node>, Vec3)> {
        let (root, scale) = if let Model::Shape { shape, size } = new.model {
            let details = self.shapes.get(shape, size);
            let piece = details.seen(sources.eye, new.position, new.scale * size).first()?;
            let surface =
                SurfaceBuilder::new(piece.mesh.clone()).with_material(piece.material.clone());
            let mesh = MeshBuilder::new(BaseBuilder::new()).with_surfaces(vec![surface.build()]);
            (graph.add_node(mesh.build_node()), piece.transform.transform_vector3(size))
        } else {
            let (path, part) = models::source(&new.model)?;
            let loaded = sources.models.get(sources.files, path, sources.problems)?;
            (loaded.form(part, graph).0.and_then(|_| loaded.copy(part, graph))?, Vec3::ONE)
        };
        Untinted::new(graph, root).tint(graph, &mut self.tints, new.color);
        Some((root, scale))
    }

    /// A shape has no past, so nothing is kept for it.
    #[inline]
    fn add_shape(
        &mut self,
        new: &Instance,
        shape: Shape,
        size: Vec3,
        eye: Eye,
    ) -> Result<(), Excess> {
        let scale = new.scale * size;
        let pieces = self.shapes.get(shape, size).seen(eye, new.position, scale);
        self.load.admit(pieces[0].load)?;
        self.crowd.add(pieces, new, scale, &mut self.tints, &mut self.covers.surfaces);
        Ok(())
    }

    fn follow(
        &mut self,
        graph: &mut Graph,
        shown: &mut Shown,
        new: &Instance,
        sources: &mut Sources,
        dt: f32,
    ) -> Result<(), Excess> {
        let is_new = shown.root.is_none();
        shown.frame = self.frame;
        if shown.model.as_ref() != Some(&new.model) || shown.revision != sources.models.revision {
            (shown.model, shown.revision) = (Some(new.model.clone()), sources.models.revision);
            let (recipe, load) = self.recipe(graph, &new.model, sources);
            if recipe != shown.recipe {
                shown.take_down(graph);
                (shown.recipe, shown.load) = (recipe, load);
            }
        }
        let admitted = self.load.admit(shown.load).and_then(|()| match &shown.recipe {
            Recipe::Copy(file, part) => self.copies.admit(file, *part, &mut self.load),
            _ => Ok(()),
        });
        admitted.inspect_err(|_| shown.take_down(graph))?;
        if let Model::Light { radius, .. } = new.model
            && !self
                .covers
                .lights
                .admits(new.position, (radius * new.scale.abs().max_element()).powi(2))
        {
            shown.take_down(graph);
            return Ok(());
        }
        if let Recipe::Rigid(pieces) = &shown.recipe {
            self.crowd.add(pieces, new, new.scale, &mut self.tints, &mut self.covers.surfaces);
            if let Some((path, clip)) = path(&new.model).zip(new.animation.as_ref()) {
                sources.problems.report(
                    sources.files,
                    path,
                    animation::no_such_clip(&clip.name, &[]),
                );
            }
            return Ok(());
        }
        if !std::mem::replace(&mut shown.is_built, true) {
            shown.root = self.build(graph, &shown.recipe, &new.model);
        }
        // A node of a prefab may have a lifetime of its own, so none is taken for granted.
        let exists = graph.is_valid_handle(shown.root);
        if shown.applied.as_ref() != Some(new) {
            if exists {
                self.apply(graph, shown, new);
            }
            if exists && shown.applied.is_none() {
                // Fyrox misses a new node's move if the one before it in its slot moved in this frame.
                graph.update_hierarchical_data_for_descendants(shown.root);
            }
            shown.applied = Some(new.clone());
        }
        if let Model::Particles(kind) = &new.model
            && let Ok(system) = graph.try_get_mut_of_type::<ParticleSystem>(shown.root)
        {
            let particles = shown.emitter.advance(
                new,
                kind,
                dt,
                &mut self.particles,
                &mut self.covers.particles,
            );
            system.set_particles(particles);
        }
        if let Some(path) = path(&new.model)
            && exists
            && (new.animation.is_some() || shown.animator.is_some())
        {
            let animator =
                shown.animator.get_or_insert_with(|| Animator::new(graph, shown.root).into());
            let played = animator.advance(graph, new.animation.as_ref(), is_new, dt);
            sources.problems.check(sources.files, path, played);
        }
        Ok(())
    }

    fn apply(&mut self, graph: &mut Graph, shown: &mut Shown, new: &Instance) {
        let node = &mut graph[shown.root];
        node.local_transform_mut()
            .set_position(convert::vector(new.position))
            .set_rotation(convert::rotation(new.rotation))
            .set_scale(convert::vector(new.scale));
        if let Model::Light { radius, intensity } = new.model
            && let Some(light) = node.cast_mut::<PointLight>()
        {
            light.set_radius(radius);
            light.base_light_mut().set_intensity(intensity);
            light.base_light_mut().set_color(convert::color(new.color.unwrap_or(Color([255; 4]))));
        } else if new.color != shown.applied.as_ref().and_then(|old| old.color) {
            let untinted = shown.untinted.get_or_insert_with(|| Untinted::new(graph, shown.root));
            untinted.tint(graph, &mut self.tints, new.color);
        }
    }
}

fn remove(graph: &mut Graph, root: Handle<Node>) {
    if graph.is_valid_handle(root) {
        graph.remove_node(root);
    }
}
