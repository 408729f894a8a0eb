//! One thing in the world.

use std::sync::Arc;

use glamx::{EulerRot, Pose3, Quat, Vec3};
use kumpu_level::{BodyKind, NodeId};
use serde::{Deserialize, Serialize};

use crate::{Behaviour, BodyOptions, EntityId, PlayerId, Primitive, Solid, Value};

#[derive(Clone, Debug)]
pub struct Entity {
    pub id: EntityId,
    pub motion: Motion,
    /// Counts teleports, so that a screen knows not to slide it.
    pub jumps: u8,
    pub grounded: bool,
    /// False from `destroy` to the end of that tick.
    pub alive: bool,
    /// Whether the physics world has yet to hear of a change.
    pub(crate) dirty: bool,
    pub traits: Arc<Traits>,
    /// Its body, as worked out from its traits and the version's levels.
    pub solid: Option<Arc<Solid>>,
    pub script: Option<Script>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
}

/// What seldom changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    pub source: Source,
    pub body: BodyOptions,
    pub behaviour: Option<Arc<str>>,
    pub model: Option<Arc<str>>,
    pub scale: Vec3,
    pub tag: Arc<str>,
    pub name: Arc<str>,
    /// The root that it was spawned with, from a scene or prefab. A root has none.
    pub instance: Option<EntityId>,
    pub parent: Option<EntityId>,
    pub owner: Option<PlayerId>,
    /// The player whose `control` spawned it, and how many it had spawned before. A guest's own
    /// spawn and the host's agree on this, though not on the id.
    pub birth: Option<(PlayerId, u32)>,
    pub color: Option<[u8; 4]>,
    pub visible: bool,
    pub label: Option<Arc<str>>,
    pub animation: Option<Arc<str>>,
}

/// Where its look and its colliders come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Nothing,
    Shape { shape: Primitive, size: Vec3 },
    Node { scene: Arc<str>, node: NodeId },
}

/// An entity's behaviour, with the values of what that declares.
#[derive(Clone, Debug)]
pub struct Script {
    pub behaviour: Arc<Behaviour>,
    pub props: Value,
    pub state: Value,
}

impl Entity {
    pub fn new(id: EntityId, traits: Arc<Traits>, motion: Motion) -> Self {
        let (solid, script) = (None, None);
        let (jumps, grounded, alive, dirty) = (0, false, true, false);
        Self { id, motion, jumps, grounded, alive, dirty, traits, solid, script }
    }

    /// A copy that is somewhere else.
    pub fn at(&self, motion: Motion) -> Self {
        Self { motion, ..self.clone() }
    }

    /// Names it for a screen. It stays the same when a predicted spawn merges with the host's.
    pub fn key(&self) -> u64 {
        match self.traits.birth {
            Some((player, count)) => (u64::from(player.0) + 1) << 32 | u64::from(count),
            None => self.id.0.into(),
        }
    }

    pub fn kind(&self) -> Option<BodyKind> {
        self.solid.as_ref().map(|solid| solid.body.kind)
    }

    /// Whether it moves by itself, and not with its parent.
    pub fn is_free(&self) -> bool {
        matches!(self.kind(), Some(BodyKind::Dynamic | BodyKind::Character))
    }

    pub fn is_static(&self) -> bool {
        self.kind() == Some(BodyKind::Static)
    }

    pub fn is_predicted(&self) -> bool {
        self.script.as_ref().is_some_and(|script| script.behaviour.predicted)
    }
}

impl Motion {
    pub fn at(pose: Pose3) -> Self {
        Self { position: pose.translation, rotation: pose.rotation, ..Self::default() }
    }

    pub fn pose(&self) -> Pose3 {
        Pose3::from_parts(self.position, self.rotation)
    }

    pub(crate) fn set_pose(&mut self, pose: Pose3) {
        (self.position, self.rotation) = (pose.translation, pose.rotation.normalize());
    }
}

impl Traits {
    /// Whether a script could have made them. Those from another machine must be asked.
    pub fn is_sound(&self) -> bool {
        let mut texts = [&self.label, &self.model, &self.animation].into_iter().flatten();
        self.scale.is_finite() && texts.all(|text| text.len() <= crate::limits::NAME)
    }
}

impl Default for Traits {
    fn default() -> Self {
        Self {
            source: Source::Nothing,
            body: BodyOptions::default(),
            behaviour: None,
            model: None,
            scale: Vec3::ONE,
            tag: Arc::default(),
            name: Arc::default(),
            instance: None,
            parent: None,
            owner: None,
            birth: None,
            color: None,
            visible: true,
            label: None,
            animation: None,
        }
    }
}

/// Scripts give a rotation as pitch, yaw and roll.
pub fn rotation_from_lua(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z)
}

pub fn rotation_to_lua(rotation: Quat) -> Vec3 {
    let (yaw, pitch, roll) = rotation.to_euler(EulerRot::YXZ);
    // The sum turns -0, which would be printed as that, into 0.
    Vec3::new(pitch, yaw, roll) + Vec3::ZERO
}
