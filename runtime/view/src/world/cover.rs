//! How many times over things cover the screen. A few that are huge cost more than any count shows.

use glamx::{Vec3, Vec3A};

pub struct Cover {
    eye: Vec3A,
    coats: f32,
    most: f32,
    what: &'static str,
}

impl Cover {
    fn new(eye: Vec3, most: f32, what: &'static str) -> Self {
        Self { eye: eye.into(), coats: 0.0, most, what }
    }

    /// Counts a ball as if it were in front of the eye, and says whether there is room for it.
    #[inline]
    pub fn admits(&mut self, center: impl Into<Vec3A>, radius_squared: f32) -> bool {
        self.coats +=
            (radius_squared / self.eye.distance_squared(center.into()).max(0.01)).min(1.0);
        self.coats <= self.most
    }

    fn excess(&self) -> Option<String> {
        let Self { coats, most, what, .. } = self;
        (coats > most).then(|| {
            format!(
                "{what} cover the screen over {most} times, so some are left out. Show fewer or \
                 smaller ones."
            )
        })
    }
}

/// One for each kind, so that a flood of sparks does not take the floor away.
pub struct Covers {
    pub surfaces: Cover,
    pub particles: Cover,
    pub lights: Cover,
}

impl Covers {
    pub fn new(eye: Vec3) -> Self {
        Self {
            surfaces: Cover::new(eye, 1_000.0, "shapes and models"),
            particles: Cover::new(eye, 1_000.0, "particles"),
            lights: Cover::new(eye, 100.0, "lights"),
        }
    }

    pub fn excess(&self) -> impl Iterator<Item = String> {
        [&self.surfaces, &self.particles, &self.lights].into_iter().filter_map(Cover::excess)
    }
}
