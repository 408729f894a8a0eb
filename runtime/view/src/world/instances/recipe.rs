//! From a model to the nodes that show it.

use std::rc::Rc;

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::resource::texture::TextureResource;
use fyrox::scene::base::BaseBuilder;
use fyrox::scene::graph::Graph;
use fyrox::scene::light::BaseLightBuilder;
use fyrox::scene::light::point::PointLightBuilder;
use fyrox::scene::node::Node;
use kumpu_frame::{Model, Vec2};
use kumpu_level::NodeId;

use super::{Instances, Sources, path};
use crate::world::load::Load;
use crate::world::models::Loaded;
use crate::world::pieces::Pieces;
use crate::world::{animation, particles};

/// What the nodes of an instance are made from. They are made again only when this changes.
#[derive(Default)]
pub enum Recipe {
    #[default]
    Nothing,
    /// It needs none: the crowd draws it.
    Rigid(Pieces),
    Copy(Rc<Loaded>, Option<NodeId>),
    Light,
    Particles(Option<TextureResource>),
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nothing, Self::Nothing) | (Self::Light, Self::Light) => true,
            (Self::Rigid(a), Self::Rigid(b)) => Rc::ptr_eq(a, b),
            (Self::Copy(a, part), Self::Copy(b, other)) => Rc::ptr_eq(a, b) && part == other,
            (Self::Particles(a), Self::Particles(b)) => a == b,
            _ => false,
        }
    }
}

impl Instances {
    pub(super) fn recipe(
        &mut self,
        graph: &mut Graph,
        model: &Model,
        sources: &mut Sources,
    ) -> (Recipe, Load) {
        let Sources { files, models, problems, .. } = sources;
        let mut copy = |path, part| {
            let Some(loaded) = models.get(files, path, problems) else { return Default::default() };
            let (pieces, load) = loaded.form(part, graph);
            (pieces.map_or(Recipe::Copy(loaded, part), Recipe::Rigid), load)
        };
        match model {
            Model::Shape { .. } => Default::default(),
            Model::Node { scene, node } => copy(scene, Some(*node)),
            Model::File(path) => copy(path, None),
            Model::Light { .. } => (Recipe::Light, Load { lights: 1, ..Load::default() }),
            Model::Particles(kind) => {
                let picture = kind.image.as_ref().and_then(|path| {
                    let picture = problems.check(files, path, self.pictures.load(files, path))?;
                    self.pictures.texture(&picture, Vec2::splat(particles::PICTURE_SIZE as f32))
                });
                (Recipe::Particles(picture), Load { emitters: 1, ..Load::default() })
            }
        }
    }

    pub(super) fn build(
        &mut self,
        graph: &mut Graph,
        recipe: &Recipe,
        model: &Model,
    ) -> Handle<Node> {
        match recipe {
            Recipe::Nothing | Recipe::Rigid(_) => Handle::NONE,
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
}
