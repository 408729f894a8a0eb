//! Fyrox's "convex polyhedron" takes any mesh, and cuts it into convex pieces.

use std::collections::HashMap;

use kumpu_level::Vec3;
use rapier3d::parry::mass_properties::MassProperties;
use rapier3d::parry::transformation::{try_convex_hull, vhacd::VHACD};

/// Twice what one level may have, so that no scene has to be cut anew at each save.
const MOST_POINTS: usize = 4_000_000;

/// Cutting takes tenths of a second, which must not be spent again at each save.
#[derive(Default)]
pub struct Hulls {
    known: HashMap<blake3::Hash, Vec<Vec<Vec3>>>,
    points: usize,
}

impl Hulls {
    /// The points of each piece. A mesh with no volume gives one piece that no level accepts.
    pub fn of(&mut self, vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec<Vec3>> {
        let mut hasher = blake3::Hasher::new();
        for &corner in triangles.as_flattened() {
            hasher
                .update(vertices[corner as usize].to_array().map(f32::to_le_bytes).as_flattened());
        }
        if self.points > MOST_POINTS {
            *self = Self::default();
        }
        let pieces = self.known.entry(hasher.finalize()).or_insert_with(|| {
            let pieces = cut(vertices, triangles);
            self.points += 1 + pieces.iter().map(Vec::len).sum::<usize>();
            pieces
        });
        pieces.clone()
    }
}

fn cut(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec<Vec3>> {
    let is_sane = !triangles.is_empty() && vertices.iter().all(|vertex| vertex.length() < 1e5);
    let Some(Ok((points, faces))) = is_sane.then(|| try_convex_hull(vertices)) else {
        return vec![vertices.to_vec()];
    };
    let volume = |points, faces| MassProperties::from_trimesh(1.0, points, faces).mass();
    if volume(vertices, triangles) >= 0.99 * volume(&points, &faces) {
        return vec![points];
    }
    let pieces = VHACD::decompose(&Default::default(), vertices, triangles, true)
        .compute_exact_convex_hulls(vertices, triangles);
    let solid =
        pieces.iter().filter(|(points, faces)| !faces.is_empty() && volume(points, faces) > 1e-6);
    solid.map(|(points, _)| points.clone()).collect()
}
