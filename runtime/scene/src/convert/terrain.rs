//! A terrain as a collider.

use std::collections::HashSet;

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::scene::terrain::{Chunk, Terrain};
use fyrox::scene::{collider::GeometrySource, node::Node};
use kumpu_level::{Pose, Shape, Vec3};

use super::{Conversion, shape::Welded, vec3};
use crate::entities::matrix;

const MAX_HEIGHTS: usize = 2_000_000;

/// The heights of all chunks, a column after another.
struct Grid {
    rows: usize,
    columns: usize,
    heights: Vec<f32>,
    holes: HashSet<(usize, usize)>,
}

impl Conversion<'_> {
    /// As in Fyrox, the field is centred on the collider, wherever the terrain is.
    pub(super) fn ground(
        &mut self,
        node: Handle<Node>,
        source: GeometrySource,
        pose: Pose,
    ) -> Result<Shape, &'static str> {
        let terrain = (self.graph.try_get_of_type::<Terrain>(source.0))
            .map_err(|_| "the geometry source of this collider is not a terrain. Choose one")?;
        let mut grid = Grid::read(terrain).ok_or(
            "this collider is left out: its terrain is empty, or has over 2,000,000 heights",
        )?;

        let (across, along) = (terrain.width_chunks(), terrain.length_chunks());
        let chunk = Vec3::new(terrain.chunk_size().x, 0.0, terrain.chunk_size().y);
        let size = chunk * Vec3::new(across.len() as f32, 0.0, along.len() as f32);
        let middle = chunk * Vec3::new(across.start as f32, 0.0, along.start as f32) + size / 2.0;
        let middle = matrix(&terrain.global_transform()).transform_point3(middle);
        if middle.distance(pose.translation) > 0.01 {
            self.note(
                node,
                format!("move this collider to the middle of its terrain, {middle:.2}"),
            );
        }
        let stretch = vec3(terrain.local_transform().scale());
        grid.heights.iter_mut().for_each(|height| *height *= stretch.y);
        Ok(grid.into_shape((size * stretch).with_y(1.0)))
    }
}

impl Grid {
    fn read(terrain: &Terrain) -> Option<Self> {
        // A chunk's height map repeats its neighbour's edge, and has a margin around that.
        let cells = terrain.height_map_size().map(|size| size.saturating_sub(3) as usize);
        let columns = cells.x.checked_mul(terrain.width_chunks().len())? + 1;
        let rows = cells.y.checked_mul(terrain.length_chunks().len())? + 1;
        let count = rows.checked_mul(columns).filter(|&count| count <= MAX_HEIGHTS)?;
        let mut grid = Self { rows, columns, heights: vec![0.0; count], holes: HashSet::new() };
        for chunk in terrain.chunks_ref() {
            let x = terrain.width_chunks().position(|x| x == chunk.grid_position().x)?;
            let z = terrain.length_chunks().position(|z| z == chunk.grid_position().y)?;
            grid.add(
                chunk,
                (x * cells.x, z * cells.y),
                (cells.x, cells.y),
                terrain.holes_enabled(),
            )?;
        }
        (rows >= 2 && columns >= 2).then_some(grid)
    }

    fn add(
        &mut self,
        chunk: &Chunk,
        (left, top): (usize, usize),
        (width, length): (usize, usize),
        with_holes: bool,
    ) -> Option<()> {
        let state = chunk.heightmap().state();
        let heights = state.data_ref()?.data().as_chunks().0;
        for (x, z) in squares(width + 1, length + 1) {
            let height = heights.get((z + 1) * (width + 3) + x + 1)?;
            self.heights[(left + x) * self.rows + top + z] = f32::from_ne_bytes(*height);
        }
        drop(state);
        if let Some(mask) = chunk.hole_mask().filter(|_| with_holes) {
            let state = mask.state();
            let mask = state.data_ref()?.data();
            let is_hole =
                |(x, z): &_| mask.get(z * width + x).is_some_and(|&solid: &u8| solid < 128);
            self.holes
                .extend(squares(width, length).filter(is_hole).map(|(x, z)| (left + x, top + z)));
        }
        Some(())
    }

    /// A level's height field has no holes, so a terrain with some becomes a mesh.
    fn into_shape(self, scale: Vec3) -> Shape {
        let Self { rows, columns, heights, holes } = self;
        if holes.is_empty() {
            return Shape::Heightfield {
                rows: rows as u32,
                columns: columns as u32,
                heights,
                scale,
            };
        }
        let part = |step: usize, of: usize| step as f32 / (of - 1) as f32 - 0.5;
        let point =
            |x, z| Vec3::new(part(x, columns), heights[x * rows + z], part(z, rows)) * scale;
        let mut welded = Welded::default();
        for (x, z) in squares(columns - 1, rows - 1).filter(|square| !holes.contains(square)) {
            welded.add([point(x, z), point(x, z + 1), point(x + 1, z)]);
            welded.add([point(x, z + 1), point(x + 1, z + 1), point(x + 1, z)]);
        }
        welded.into_shape()
    }
}

fn squares(width: usize, length: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..width).flat_map(move |x| (0..length).map(move |z| (x, z)))
}
