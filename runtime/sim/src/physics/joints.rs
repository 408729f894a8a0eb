//! Keeps the world's joints in step with the levels that its bodies came from.

use std::collections::BTreeMap;

use kumpu_level::{Axis, Joint};
use rapier3d::prelude::*;
use rustc_hash::FxHashMap;

use super::Physics;
use crate::library::Library;
use crate::{Entities, Source, limits};

const AXES: [JointAxis; 6] = [
    JointAxis::LinX,
    JointAxis::LinY,
    JointAxis::LinZ,
    JointAxis::AngX,
    JointAxis::AngY,
    JointAxis::AngZ,
];

#[derive(Clone)]
pub(super) struct Joined {
    handle: ImpulseJointHandle,
    made_of: ([RigidBodyHandle; 2], Joint),
}

impl Physics {
    /// For when levels have changed under the bodies.
    pub fn loosen_joints(&mut self) {
        self.books.loose_joints = true;
    }

    /// Gives each instance of a level the joints whose two bodies are in the world.
    pub(super) fn join(&mut self, entities: &Entities, library: &Library) {
        if !std::mem::take(&mut self.books.loose_joints) {
            return;
        }
        let (mut instances, mut bodies) = (BTreeMap::new(), FxHashMap::default());
        for entity in entities.iter() {
            let Source::Node { scene, node } = &entity.traits.source else { continue };
            let Some(scene) = library.scene(scene).ok().filter(|s| !s.level.joints.is_empty())
            else {
                continue;
            };
            if let Some(held) = self.books.bodies.get(&entity.id) {
                let instance = entity.traits.instance.unwrap_or(entity.id);
                bodies.insert((instance, *node), held.handle);
                instances.insert(instance, scene);
            }
        }
        let mut before = std::mem::take(&mut self.books.joints);
        let (mut count, mut degrees) = (0, FxHashMap::<RigidBodyHandle, usize>::default());
        for (instance, scene) in instances {
            for (at, joint) in scene.level.joints.iter().enumerate() {
                let body = |node: u32| bodies.get(&(instance, scene.level.nodes[node as usize].id));
                let [Some(&first), Some(&second)] = joint.bodies.map(body) else { continue };
                // Rapier's work on a body that moves grows with the square of its joints.
                let mut is_full = |body| {
                    let degree = degrees.entry(body).and_modify(|it| *it += 1).or_insert(1);
                    *degree > limits::JOINTS_OF_BODY && !self.world.bodies[body].is_fixed()
                };
                count += 1;
                if is_full(first) | is_full(second) || count > limits::JOINTS {
                    let (all, each) = (limits::JOINTS, limits::JOINTS_OF_BODY);
                    self.books.trouble = Some(format!(
                        "over the limit of {all} joints, or {each} on a body that moves. The rest are left out."
                    ));
                    break;
                }
                let (key, made_of) = ((instance, at), ([first, second], joint.clone()));
                let same = before.get(&key).is_some_and(|joined| joined.made_of == made_of);
                let kept = if same { before.remove(&key) } else { None };
                let joined = kept.unwrap_or_else(|| {
                    let handle = self.world.insert_impulse_joint(first, second, build(joint));
                    Joined { handle, made_of }
                });
                self.books.joints.insert(key, joined);
            }
        }
        for joined in before.into_values() {
            self.world.remove_impulse_joint(joined.handle);
        }
    }
}

fn build(joint: &Joint) -> GenericJoint {
    let mut built = GenericJoint::new(JointAxesMask::empty());
    built.set_local_frame1(joint.frames[0]).set_local_frame2(joint.frames[1]);
    built.set_contacts_enabled(joint.contacts);
    for (axis, rule) in AXES.into_iter().zip(joint.axes) {
        let Axis::Free { limits, motor } = rule else {
            built.lock_axes(axis.into());
            continue;
        };
        if let Some(limits) = limits {
            built.set_limits(axis, limits);
        }
        if let Some(m) = motor {
            built.set_motor(axis, m.target_position, m.target_velocity, m.stiffness, m.damping);
            built
                .set_motor_max_force(axis, m.max_force)
                .set_motor_model(axis, MotorModel::ForceBased);
        }
    }
    built
}
