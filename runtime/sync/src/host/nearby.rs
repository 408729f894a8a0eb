//! Finds the moving objects around a point, without a look at the rest.

use kumpu_sim::Vec3;

use super::audience::Role;
use super::share::Share;

/// The objects in strips along x, each strip as wide as the furthest that one can be seen from.
#[derive(Default)]
pub struct Nearby {
    /// In the order of their ranks.
    spots: Vec<Spot>,
    reach: f32,
    /// Those that reach too far for that, and so are always offered.
    large: Vec<u32>,
}

struct Spot {
    rank: u64,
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
            let position = facts.position;
            let rank = rank(nearby.strip(position), position.x);
            match is_small(&facts.radius) {
                true => nearby.spots.push(Spot { rank, position, place }),
                false => nearby.large.push(place),
            }
        }
        nearby.spots.sort_unstable_by_key(|spot| spot.rank);
        nearby
    }

    fn strip(&self, position: Vec3) -> i32 {
        (position.z / self.reach).floor() as i32
    }

    /// Offers places, each with whether it may be in view from `at`. All that may be are offered.
    #[inline(always)]
    pub fn around(&self, at: Vec3, mut offer: impl FnMut(u32, bool)) {
        let (middle, reach) = (self.strip(at), self.reach);
        // The three searches run side by side, where each alone would wait for memory.
        let strips = [-1, 0, 1].map(|side| middle.saturating_add(side)).map(|strip| {
            let first = rank(strip, at.x - reach);
            (self.spots.partition_point(|spot| spot.rank < first), rank(strip, at.x + reach))
        });
        for (start, last) in strips {
            for spot in self.spots[start..].iter().take_while(|spot| spot.rank <= last) {
                offer(spot.place, spot.position.distance_squared(at) <= reach * reach);
            }
        }
        self.large.iter().for_each(|&place| offer(place, true));
    }
}

/// One number that sorts by strip, and then by `x`.
fn rank(strip: i32, x: f32) -> u64 {
    let along = if x.is_sign_negative() { !x.to_bits() } else { x.to_bits() | 1 << 31 };
    u64::from(strip.cast_unsigned() ^ 1 << 31) << 32 | u64::from(along)
}
