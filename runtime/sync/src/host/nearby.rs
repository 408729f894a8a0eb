//! Finds the moving objects around a point, without a look at the rest.

use kumpu_sim::Vec3;

use super::audience::Role;
use super::share::Share;

/// The objects in strips along x, each strip as wide as the furthest that one can be seen from.
#[derive(Default)]
pub struct Nearby {
    spots: Vec<Spot>,
    reach: f32,
    /// Those that reach too far for that, and so are always offered.
    large: Vec<u32>,
}

struct Spot {
    strip: i32,
    position: Vec3,
    place: u32,
}

impl Nearby {
    pub fn of(share: &Share, view_distance: Option<f32>) -> Self {
        let Some(view) = view_distance else { return Self::default() };
        let moving = || {
            let all = share.items.iter().map(|item| &item.facts).zip(0..);
            all.filter(|(facts, _)| !matches!(facts.role, Role::Fields | Role::Fixed))
        };
        let is_small = |radius: &f32| *radius <= view / 4.0;
        let radius = moving().map(|(facts, _)| facts.radius).filter(is_small).fold(0.0, f32::max);
        // A little more, so that rounding here never decides.
        let mut nearby = Self { reach: (view + radius) * 1.001, ..Self::default() };
        for (facts, place) in moving() {
            let (position, strip) = (facts.position, nearby.strip(facts.position));
            match is_small(&facts.radius) {
                true => nearby.spots.push(Spot { strip, position, place }),
                false => nearby.large.push(place),
            }
        }
        nearby.spots.sort_unstable_by(|a, b| {
            a.strip.cmp(&b.strip).then(a.position.x.total_cmp(&b.position.x))
        });
        nearby
    }

    fn strip(&self, position: Vec3) -> i32 {
        (position.z / self.reach).floor() as i32
    }

    /// Offers the place of every object that may be in view from `at`.
    #[inline]
    pub fn around(&self, at: Vec3, mut offer: impl FnMut(u32)) {
        let middle = self.strip(at);
        for strip in middle.saturating_sub(1)..=middle.saturating_add(1) {
            let is_before =
                |spot: &Spot| (spot.strip, spot.position.x) < (strip, at.x - self.reach);
            let rest = self.spots[self.spots.partition_point(is_before)..].iter();
            rest.take_while(|spot| spot.strip == strip && spot.position.x <= at.x + self.reach)
                .filter(|spot| spot.position.distance_squared(at) <= self.reach * self.reach)
                .for_each(|spot| offer(spot.place));
        }
        self.large.iter().copied().for_each(offer);
    }
}
