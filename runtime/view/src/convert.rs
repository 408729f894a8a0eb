//! From the types of a frame to Fyrox's.

use fyrox::core::algebra::{Quaternion, UnitQuaternion, Vector3};
use kumpu_frame::{Color, Quat, Vec3};

#[inline]
pub fn color(Color([red, green, blue, alpha]): Color) -> fyrox::core::color::Color {
    fyrox::core::color::Color::from_rgba(red, green, blue, alpha)
}

pub fn vector(vector: Vec3) -> Vector3<f32> {
    Vector3::new(vector.x, vector.y, vector.z)
}

pub fn rotation(rotation: Quat) -> UnitQuaternion<f32> {
    UnitQuaternion::new_unchecked(Quaternion::new(rotation.w, rotation.x, rotation.y, rotation.z))
}
