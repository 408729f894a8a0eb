//! Keeps a Fyrox graph equal to the instances of the latest frame.

use std::rc::Rc;
use std::sync::Arc;

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::resource::texture::TextureResource;
use fyrox::scene::base::BaseBuilder;
use fyrox::scene::graph::Graph;
use fyrox::scene::light::BaseLightBuilder;
use fyrox::scene::light::point::{PointLight, PointLightBuilder};
use fyrox::scene::node::Node;
use fyrox::scene::particle_system::ParticleSystem;
use glamx::Mat4;
use kumpu_frame::{Color, Instance, Model, Vec2, Vec3, World};
use kumpu_level::NodeId;
use kumpu_pack::Version;
use rustc_hash::FxHashMap;

use super::animation::{self, Animator};
use super::crowd::Crowd;
use super::models::{Loaded, Models};
use super::particles::{self, Authored, Emitter};
use super::pieces::Pieces;
use super::shapes::{Details, Shapes};
use super::tint::{Tints, Untinted};
use crate::convert;
use crate::picture::Pictures;
use crate::problems::Problems;

/// What the nodes of an instance are made from. They are made again only when this changes.
#[derive(Default)]
enum Recipe {
    #[default]
    Nothing,
    /// These two need none: the crowd draws them.
    Shape(Rc<Details>),
    Rigid(Pieces),
    Copy(Rc<Loaded>, Option<NodeId>),
    Light,
    Particles(Option<TextureResource>),
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nothing, Self::Nothing) | (Self::Light, Self::Light) => true,
            (Self::Shape(a), Self::Shape(b)) => Rc::ptr_eq(a, b),
            (Self::Rigid(a), Self::Rigid(b)) => Rc::ptr_eq(a, b),
            (Self::Copy(a, part), Self::Copy(b, other)) => Rc::ptr_eq(a, b) && part == other,
            (Self::Particles(a), Self::Particles(b)) => a == b,
            _ => false,
        }
    }
}

#[derive(Default)]
struct Shown {
    recipe: Recipe,
    /// The revision of the models at which the recipe was chosen.
    revision: u64,
    root: Handle<Node>,
    /// As the nodes now have it.
    applied: Option<Instance>,
    untinted: Option<Untinted>,
    animator: Option<Box<Animator>>,
    emitter: Emitter,
    frame: u64,
}

/// All that instances are made from.
pub struct Stock<'a> {
    pub files: &'a Version,
    pub models: &'a mut Models,
    pub problems: &'a mut Problems,
    /// Where the camera is, and how many pixels a metre covers at one metre from it.
    pub eye: (Vec3, f32),
}

pub struct Instances {
    crowd: Crowd,
    shown: FxHashMap<u64, Shown>,
    shapes: Shapes,
    tints: Tints,
    pictures: Pictures,
    pub authored: Authored,
    /// How many more particles this frame may have.
    particle_room: usize,
    frame: u64,
}

fn path(model: &Model) -> Option<&Arc<str>> {
    match model {
        Model::Node { scene: path, .. } | Model::File(path) => Some(path),
        _ => None,
    }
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
            particle_room: 0,
            frame: 0,
        }
    }

    pub fn node(&self, key: u64) -> Option<Handle<Node>> {
        self.shown.get(&key).map(|shown| shown.root).filter(|root| root.is_some())
    }

    pub fn update(&mut self, graph: &mut Graph, world: &World, stock: &mut Stock, dt: f32) {
        self.frame += 1;
        self.particle_room = particles::MOST_IN_A_WORLD;
        let mut shown = std::mem::take(&mut self.shown);
        for instance in &world.instances {
            let shown = shown.entry(instance.key).or_default();
            shown.frame = self.frame;
            self.follow(graph, shown, instance, stock, dt);
        }
        for (_, gone) in shown.extract_if(|_, shown| shown.frame != self.frame) {
            remove(graph, gone.root);
        }
        self.shown = shown;
        self.crowd.finish(graph, &mut self.tints);
        self.tints.forget_unused();
        self.pictures.forget_unused_files();
        self.pictures.forget_unused_textures();
    }

    pub fn clear(&mut self, graph: &mut Graph) {
        for (_, shown) in self.shown.drain() {
            remove(graph, shown.root);
        }
        self.crowd.finish(graph, &mut self.tints);
    }

    fn follow(
        &mut self,
        graph: &mut Graph,
        shown: &mut Shown,
        new: &Instance,
        stock: &mut Stock,
        dt: f32,
    ) {
        let is_new = shown.root.is_none();
        let same_model = shown.applied.as_ref().is_some_and(|old| old.model == new.model);
        if !same_model || shown.revision != stock.models.revision {
            shown.revision = stock.models.revision;
            let recipe = self.recipe(graph, &new.model, stock);
            if recipe != shown.recipe {
                remove(graph, shown.root);
                shown.root = self.build(graph, &recipe, &new.model);
                shown.recipe = recipe;
                (shown.applied, shown.untinted, shown.animator) = (None, None, None);
            }
        }
        let rigid = match (&shown.recipe, &new.model) {
            (Recipe::Shape(details), Model::Shape { size, .. }) => {
                let ((eye, pixels), size) = (stock.eye, new.scale * *size);
                let radius = size.abs().max_element() / 2.0;
                let distance = (new.position.distance(eye) - radius).max(0.01);
                Some((details.at(radius * pixels / distance), size))
            }
            (Recipe::Rigid(pieces), _) => Some((pieces, new.scale)),
            _ => None,
        };
        if let Some((pieces, scale)) = rigid {
            let place = Mat4::from_scale_rotation_translation(scale, new.rotation, new.position);
            self.crowd.add(pieces, new.color, place);
            if let Some((path, clip)) = path(&new.model).zip(new.animation.as_ref()) {
                stock.problems.report(stock.files, path, animation::no_such_clip(&clip.name, &[]));
            }
            if !same_model || shown.applied.is_none() {
                shown.applied = Some(new.clone());
            }
            return;
        }
        // A node of a prefab may have a lifetime of its own, so none is taken for granted.
        let exists = graph.is_valid_handle(shown.root);
        if shown.applied.as_ref() != Some(new) {
            if exists {
                self.apply(graph, shown, new);
            }
            shown.applied = Some(new.clone());
        }
        if let Model::Particles(kind) = &new.model
            && let Ok(system) = graph.try_get_mut_of_type::<ParticleSystem>(shown.root)
        {
            let particles = shown.emitter.advance(new, kind, dt, self.particle_room);
            self.particle_room -= particles.len();
            system.set_particles(particles);
        }
        if let Some(path) = path(&new.model)
            && exists
            && (new.animation.is_some() || shown.animator.is_some())
        {
            let animator =
                shown.animator.get_or_insert_with(|| Animator::new(graph, shown.root).into());
            let played = animator.advance(graph, new.animation.as_ref(), is_new, dt);
            stock.problems.check(stock.files, path, played);
        }
    }

    fn recipe(&mut self, graph: &mut Graph, model: &Model, stock: &mut Stock) -> Recipe {
        let Stock { files, models, problems, .. } = stock;
        let mut copy = |path, part| match models.get(files, path, problems) {
            Some(loaded) => {
                loaded.pieces(part, graph).map_or(Recipe::Copy(loaded, part), Recipe::Rigid)
            }
            None => Recipe::Nothing,
        };
        match model {
            Model::Shape { shape, size } => Recipe::Shape(self.shapes.get(*shape, *size)),
            Model::Node { scene, node } => copy(scene, Some(*node)),
            Model::File(path) => copy(path, None),
            Model::Light { .. } => Recipe::Light,
            Model::Particles(kind) => Recipe::Particles(kind.image.as_ref().and_then(|path| {
                let picture = problems.check(files, path, self.pictures.load(files, path))?;
                self.pictures.texture(&picture, Vec2::splat(particles::PICTURE_SIZE as f32))
            })),
        }
    }

    fn build(&mut self, graph: &mut Graph, recipe: &Recipe, model: &Model) -> Handle<Node> {
        match recipe {
            Recipe::Nothing | Recipe::Shape(_) | Recipe::Rigid(_) => Handle::NONE,
            Recipe::Copy(loaded, part) => {
                let Some(root) = loaded.copy(*part, graph) else { return Handle::NONE };
                self.authored.adopt(graph, root);
                // A glTF file does not say which of its clips plays, and Fyrox would play them all.
                if path(model).is_some_and(|path| !path.ends_with(".rgs")) {
                    animation::take_clips(graph, root);
                }
                root
            }
            Recipe::Light => {
                let light = BaseLightBuilder::new(BaseBuilder::new().with_cast_shadows(false));
                graph.add_node(
                    PointLightBuilder::new(light.with_scatter_enabled(false)).build_node(),
                )
            }
            Recipe::Particles(picture) => particles::build(graph, picture.clone()),
        }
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
