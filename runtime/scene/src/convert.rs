//! From a Fyrox graph to a level. Whatever cannot be carried over becomes a finding.

mod hulls;
mod joint;
mod shape;
mod terrain;

use std::collections::HashMap;

use fyrox::core::{algebra::Vector3, pool::Handle};
use fyrox::scene::animation::{AnimationPlayer, absm::AnimationBlendingStateMachine};
use fyrox::scene::base::PropertyValue;
use fyrox::scene::collider::{Collider, InteractionGroups};
use fyrox::scene::graph::{Graph, physics::CoefficientCombineRule};
use fyrox::scene::rigidbody::{RigidBody, RigidBodyMassPropertiesType, RigidBodyType};
use fyrox::scene::{
    dim2, navmesh::NavigationalMesh, node::Node, ragdoll::Ragdoll, tilemap::TileMap,
};
use kumpu_level as level;
use kumpu_level::{BodyKind, Combine, Level, Pose, Prop, Quat, Vec3};

use self::hulls::Hulls;
use crate::entities::{Entity, enabled_nodes, entities};
use crate::{LuaScript, PropValue, Settings, parts::refused_tracks};

/// Fyrox locks a body along all axes or none. A text property of this name on the body, such as
/// "y", locks it along some.
pub const LOCK_POSITION: &str = "lock_position";

/// Something about a node that will not work as it looks.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub node: Handle<Node>,
    pub message: String,
}

/// Keeps slow results from one conversion to the next.
#[derive(Default)]
pub struct Converter {
    hulls: Hulls,
}

struct Conversion<'a> {
    graph: &'a Graph,
    entities: &'a [Entity],
    indices: HashMap<Handle<Node>, u32>,
    hulls: &'a mut Hulls,
    findings: Vec<Finding>,
}

impl Converter {
    /// Converts `root` and all beneath it. The level is not checked against its limits.
    pub fn convert(&mut self, graph: &Graph, root: Handle<Node>) -> (Level, Vec<Finding>) {
        let entities = &entities(graph, root);
        let indices = entities.iter().zip(0..).map(|(entity, at)| (entity.handle, at)).collect();
        let hulls = &mut self.hulls;
        let mut work = Conversion { graph, entities, indices, hulls, findings: Vec::new() };
        if !*graph.physics.enabled {
            work.note(root, "physics is turned off in the scene's settings, but a match runs it");
        }
        let nodes = entities.iter().map(|entity| work.node(entity)).collect();
        let mut joints = Vec::new();
        for handle in enabled_nodes(graph, root) {
            if let Some(why) = unsupported(graph, &graph[handle]) {
                work.note(handle, why);
            }
            let clips = graph[handle].cast::<AnimationPlayer>().map(AnimationPlayer::animations);
            for clip in clips.into_iter().flat_map(|clips| clips.iter()) {
                for (_, property) in refused_tracks(graph, clip) {
                    work.note(
                        handle,
                        format!("a clip cannot animate {property}. Remove the track"),
                    );
                }
            }
            joints.extend(work.joint(handle));
        }
        (Level { gravity: vec3(&graph.physics.gravity), nodes, joints }, work.findings)
    }
}

impl Conversion<'_> {
    fn note(&mut self, node: Handle<Node>, message: impl Into<String>) {
        self.findings.push(Finding { node, message: message.into() });
    }

    fn node(&mut self, entity: &Entity) -> level::Node {
        let node = &self.graph[entity.handle];
        if node.lifetime().is_some() {
            self.note(entity.handle, "an entity's lifetime is not used. Destroy it from a script");
        }
        level::Node {
            id: entity.id,
            name: node.name().into(),
            tag: node.tag().into(),
            parent: entity.parent,
            pose: entity.pose,
            visible: node.global_visibility(),
            body: node.cast::<RigidBody>().map(|body| self.body(entity, body)),
            behaviour: entity.behaviour.as_ref().and_then(|b| self.behaviour(entity.handle, b)),
        }
    }

    fn behaviour(&mut self, node: Handle<Node>, settings: &Settings) -> Option<level::Behaviour> {
        if settings.path.is_empty() {
            return None;
        }
        let props = settings.props.iter().filter_map(|(name, value)| {
            let prop = match value {
                PropValue::Boolean(flag) => Prop::Boolean(*flag),
                PropValue::Number(number) => Prop::Number(*number),
                PropValue::Text(text) => Prop::Text(text.clone()),
                PropValue::Vector(vector) => Prop::Vector(vec3(vector)),
                PropValue::Node(target) => match self.indices.get(target) {
                    Some(&index) => Prop::Node(self.entities[index as usize].id),
                    None => {
                        let why = format!("the node in prop '{name}' is deleted or disabled");
                        self.note(node, why);
                        return None;
                    }
                },
            };
            Some((name.clone(), prop))
        });
        Some(level::Behaviour { script: settings.path.clone(), props: props.collect() })
    }

    fn body(&mut self, entity: &Entity, body: &RigidBody) -> level::Body {
        let graph = self.graph;
        let children = body.children().iter().filter(|&&child| graph[child].is_enabled());
        let found: Vec<_> = children.filter_map(|&c| Some((c, graph[c].cast()?))).collect();
        if found.is_empty() {
            self.note(entity.handle, "this body touches nothing. Give it a collider as a child");
        }
        if body.mass_properties_type() != RigidBodyMassPropertiesType::Default {
            let why = "a centre of mass and inertia of its own are not used. Use dense colliders";
            self.note(entity.handle, why);
        }
        level::Body {
            kind: match body.body_type() {
                RigidBodyType::Dynamic => BodyKind::Dynamic,
                RigidBodyType::Static => BodyKind::Static,
                RigidBodyType::KinematicPositionBased | RigidBodyType::KinematicVelocityBased => {
                    BodyKind::Kinematic
                }
            },
            extra_mass: body.mass(),
            velocity: vec3(&body.lin_vel()),
            angular_velocity: vec3(&body.ang_vel()),
            damping: body.lin_damping(),
            angular_damping: body.ang_damping(),
            gravity_scale: body.gravity_scale(),
            lock_position: self.locked_axes(entity.handle, body),
            lock_rotation: [
                body.is_x_rotation_locked(),
                body.is_y_rotation_locked(),
                body.is_z_rotation_locked(),
            ],
            fast: body.is_ccd_enabled(),
            can_sleep: body.is_can_sleep(),
            dominance: body.dominance(),
            colliders: (found.into_iter())
                .flat_map(|(handle, collider)| self.colliders(entity.pose, handle, collider))
                .collect(),
        }
    }

    fn locked_axes(&mut self, handle: Handle<Node>, body: &RigidBody) -> [bool; 3] {
        let axes = match body.find_first_property_ref(LOCK_POSITION).map(|found| &found.value) {
            None => "",
            Some(PropertyValue::String(axes)) if axes.chars().all(|c| "xyz".contains(c)) => axes,
            Some(_) => {
                self.note(handle, format!("{LOCK_POSITION} must be a string of axes, such as xz"));
                ""
            }
        };
        ['x', 'y', 'z'].map(|axis| body.is_translation_locked() || axes.contains(axis))
    }

    /// One collider of Fyrox's can take several of ours.
    fn colliders(
        &mut self,
        body: Pose,
        node: Handle<Node>,
        from: &Collider,
    ) -> Vec<level::Collider> {
        let local = from.local_transform();
        let rotation = Quat::from_slice(local.rotation().coords.as_slice()).normalize();
        let pose = Pose::from_parts(vec3(local.position()), rotation);
        let groups =
            |of: InteractionGroups| level::Groups { layers: of.memberships.0, hits: of.filter.0 };
        let friction_rule = self.combine(node, from.friction_combine_rule());
        let restitution_rule = self.combine(node, from.restitution_combine_rule());
        let mut colliders = Vec::new();
        for shape in self.shapes(node, from, body * pose) {
            let collider = level::Collider {
                shape,
                pose,
                density: from.density().unwrap_or(1.0),
                friction: from.friction(),
                restitution: from.restitution(),
                friction_rule,
                restitution_rule,
                sensor: from.is_sensor(),
                collision_groups: groups(from.collision_groups()),
                solver_groups: groups(from.solver_groups()),
            };
            match collider.check() {
                Ok(()) => colliders.push(collider),
                Err(why) => self.note(node, format!("this collider is left out: {why}")),
            }
        }
        colliders
    }

    fn combine(&mut self, node: Handle<Node>, rule: CoefficientCombineRule) -> Combine {
        match rule {
            CoefficientCombineRule::Average => Combine::Average,
            CoefficientCombineRule::Min => Combine::Min,
            CoefficientCombineRule::Multiply => Combine::Multiply,
            CoefficientCombineRule::Max => Combine::Max,
            CoefficientCombineRule::ClampedSum => {
                self.note(node, "the combine rule ClampedSum acts as Max. Choose another");
                Combine::Max
            }
        }
    }
}

fn unsupported(graph: &Graph, node: &Node) -> Option<&'static str> {
    let has_body = || node.parent().is_some() && graph[node.parent()].is_rigid_body();
    Some(if node.is_collider() && !has_body() {
        "this collider has no body. Make it a direct child of a rigid body"
    } else if is_2d_physics(node) {
        "2D physics is not simulated. Use a 3D body with locked axes"
    } else if is_ragdoll(node) {
        "a ragdoll is not simulated, though its bodies and joints are"
    } else if node.cast::<TileMap>().is_some() {
        "tile maps are not supported. Use meshes and prefabs"
    } else if node.cast::<NavigationalMesh>().is_some() {
        "a navigational mesh is not used: routes are found from the colliders"
    } else if node.cast::<AnimationBlendingStateMachine>().is_some() {
        "a state machine does not run. Set the entity's animation from a script"
    } else if node.is_camera() {
        "this camera is not used. Set game.camera in scripts/view.lua"
    } else if node.try_get_scripts::<LuaScript>().count() > 1 {
        "only the first behaviour of a node runs. Move the others to child nodes"
    } else {
        return None;
    })
}

pub fn is_2d_physics(node: &Node) -> bool {
    node.cast::<dim2::rigidbody::RigidBody>().is_some()
        || node.cast::<dim2::collider::Collider>().is_some()
        || node.cast::<dim2::joint::Joint>().is_some()
}

pub fn is_ragdoll(node: &Node) -> bool {
    node.cast::<Ragdoll>().is_some()
}

fn vec3(vector: &Vector3<f32>) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}
