//! Fyrox's four joints, as which of six axes are free.

use std::ops::Range;

use fyrox::core::pool::Handle;
use fyrox::scene::joint::{Joint, JointMotorParams, JointParams};
use fyrox::scene::node::Node;
use kumpu_level::{self as level, Axis, Motor};

use super::Conversion;
use crate::entities::pose_of;

impl Conversion<'_> {
    /// `None` if the node is not a joint, or not one that can work.
    pub(super) fn joint(&mut self, node: Handle<Node>) -> Option<level::Joint> {
        let joint = self.graph[node].cast::<Joint>()?;
        let ends = [joint.body1(), joint.body2()].map(|body| {
            let body = body.to_base();
            self.indices.get(&body).copied().filter(|_| self.graph[body].is_rigid_body())
        });
        let bodies = match ends {
            [Some(first), Some(second)] if first != second => [first, second],
            _ => {
                self.note(node, "this joint is left out. Set Body 1 and Body 2 to two bodies");
                return None;
            }
        };
        if !joint.is_auto_rebinding_enabled() {
            self.note(node, "a joint always binds its bodies as they stand. Turn on Auto Rebind");
        }

        let motor = motor(joint.motor_params());
        let free = |limited: bool, range: &Range<f32>| Axis::Free {
            limits: limited.then_some([range.start, range.end]),
            motor,
        };
        let mut axes = [Axis::Locked; 6];
        match joint.params() {
            JointParams::FixedJoint(_) => {}
            JointParams::PrismaticJoint(slide) => {
                axes[0] = free(slide.limits_enabled, &slide.limits)
            }
            JointParams::RevoluteJoint(hinge) => {
                axes[3] = free(hinge.limits_enabled, &hinge.limits)
            }
            JointParams::BallJoint(ball) => {
                axes[3] = free(ball.x_limits_enabled, &ball.x_limits_angles);
                axes[4] = free(ball.y_limits_enabled, &ball.y_limits_angles);
                axes[5] = free(ball.z_limits_enabled, &ball.z_limits_angles);
            }
        }
        let pose = pose_of(&joint.global_transform());
        let frames = bodies.map(|body| self.entities[body as usize].pose.inv_mul(&pose));
        Some(level::Joint { bodies, frames, axes, contacts: joint.is_contacts_enabled() })
    }
}

/// With neither stiffness nor damping a motor exerts no force.
fn motor(params: &JointMotorParams) -> Option<Motor> {
    (params.stiffness != 0.0 || params.damping != 0.0).then_some(Motor {
        target_position: params.target_pos,
        target_velocity: params.target_vel,
        stiffness: params.stiffness,
        damping: params.damping,
        max_force: params.max_force,
    })
}
