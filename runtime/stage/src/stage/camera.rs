//! The camera, and the way between the world and the screen.

use std::f32::consts::FRAC_PI_2;

use kumpu_frame::{self as frame, Quat, Vec2, Vec3};

/// Nearer than this, a point counts as behind the camera.
const NEAR: f32 = 0.05;
const STEEPEST_TURN: f32 = FRAC_PI_2 - 0.05;
/// A shake falls to a twentieth in about 0.4 s.
const SHAKE_DECAY: f32 = 8.0;

pub struct Camera {
    pub position: Vec3,
    pub yaw: f32,
    pub pitch: f32,
    /// Across the shorter side, so that a game shows no less when a phone is turned.
    pub fov: f32,
    pub screen: Vec2,
    /// Whether a view has taken charge of it.
    pub placed: bool,
    /// Whether a view has chosen its pitch. Until then a first-person camera starts level.
    pub pitched: bool,
    pub shake: f32,
    clock: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            position: Vec3::new(0.0, 5.0, -10.0),
            yaw: 0.0,
            pitch: 0.45,
            fov: 0.9,
            screen: crate::screen::USUAL_SIZE,
            placed: false,
            pitched: false,
            shake: 0.0,
            clock: 0.0,
        }
    }
}

impl Camera {
    pub fn advance(&mut self, dt: f32) {
        self.shake *= (-SHAKE_DECAY * dt).exp();
        self.clock += dt;
        if self.shake < 1e-3 {
            (self.shake, self.clock) = (0.0, 0.0);
        }
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(self.pitch)
    }

    pub fn forward(&self) -> Vec3 {
        self.rotation() * Vec3::Z
    }

    pub fn look_down_at(&mut self, point: Vec3, height: f32) {
        (self.position, self.yaw, self.pitch) = (point + Vec3::Y * height, 0.0, FRAC_PI_2);
    }

    pub fn look_at(&mut self, point: Vec3, from: Vec3) {
        let to = point - from;
        let level = to.x.hypot(to.z);
        self.position = from;
        self.pitch = (-to.y).atan2(level);
        self.yaw = if level > 1e-6 { to.x.atan2(to.z) } else { 0.0 };
    }

    pub fn turn(&mut self, by: Vec2) {
        self.yaw = (self.yaw - by.x) % std::f32::consts::TAU;
        self.pitch = (self.pitch - by.y).clamp(-STEEPEST_TURN, STEEPEST_TURN);
    }

    /// How far a point of the world is from the centre of the screen.
    pub fn offset_of(&self, point: Vec3) -> Option<Vec2> {
        let local = self.rotation().inverse() * (point - self.position);
        (local.z > NEAR).then(|| -local.truncate() * self.focal_length() / local.z)
    }

    pub fn ray(&self, point: Vec2) -> Vec3 {
        let offset = point - self.screen / 2.0;
        self.rotation() * (-offset).extend(self.focal_length()).normalize()
    }

    pub fn to_ground(&self, point: Vec2, y: f32) -> Option<Vec3> {
        let ray = self.ray(point);
        let distance = (y - self.position.y) / ray.y;
        (distance.is_finite() && distance >= 0.0).then(|| self.position + ray * distance)
    }

    /// From a stick's tilt, with y away from the player, to world axes.
    pub fn on_ground(&self, tilt: Vec2) -> Vec3 {
        Quat::from_rotation_y(self.yaw) * Vec3::new(-tilt.x, 0.0, tilt.y)
    }

    /// The same for a stroke on the screen: the result is seen to run along it, though a tilted
    /// camera squashes the ground.
    pub fn along_ground(&self, stroke: Vec2) -> Vec3 {
        let squash = self.pitch.sin().max(0.5);
        let tilt = Vec2::new(stroke.x, -stroke.y / squash).normalize_or_zero();
        self.on_ground(tilt * stroke.length())
    }

    pub fn to_frame(&self) -> frame::Camera {
        let rotation = self.rotation();
        let sway = Vec3::new((self.clock * 71.0).sin(), (self.clock * 53.0).cos(), 0.0);
        frame::Camera {
            position: self.position + rotation * sway * self.shake,
            rotation,
            fov: 2.0 * (self.screen.y / 2.0 / self.focal_length()).atan(),
        }
    }

    /// In UI units.
    fn focal_length(&self) -> f32 {
        self.screen.min_element() / 2.0 / (self.fov / 2.0).tan()
    }
}
