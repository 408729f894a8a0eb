//! Rounded rectangles and lines, with smooth edges.

use std::f32::consts::FRAC_PI_2;
use std::sync::LazyLock;

use fyrox::core::math::TriangleDefinition;
use kumpu_frame::{Color, Vec2};

use super::{Canvas, halves, vertex};
use crate::ui::Rect;

/// In the arc of one corner.
const MOST_STEPS: usize = 32;

/// For each number of steps, the points around a rounded rectangle: which corner, and which way
/// from the centre of its arc.
static SPOKES: LazyLock<Vec<Vec<[Vec2; 2]>>> = LazyLock::new(|| {
    let around = |steps: usize| {
        let arc = move |start: Vec2| {
            (0..=steps).map(move |step| {
                let turn = Vec2::from_angle(FRAC_PI_2 * step as f32 / steps.max(1) as f32);
                [start + start.perp(), turn.rotate(start)]
            })
        };
        [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].into_iter().flat_map(arc).collect()
    };
    (0..=MOST_STEPS).map(around).collect()
});

impl Canvas<'_> {
    pub fn fill(&mut self, rect: Rect, radius: f32, color: Color) {
        if let Some(points) = self.loops(rect, radius, color, &[(0.5, true), (-0.5, false)]) {
            let fan = |point| TriangleDefinition([points.start, point - 1, point]);
            self.target.triangle_buffer.extend((points.start + 2..points.end).map(fan));
        }
    }

    /// A border that lies inside `rect`.
    pub fn stroke(&mut self, rect: Rect, radius: f32, width: f32, color: Color) {
        if width > 0.0 {
            let width = (width * self.area.scale).round().max(1.0);
            let loops = [(width + 0.5, false), (width - 0.5, true), (0.5, true), (-0.5, false)];
            self.loops(rect, radius, color, &loops);
        }
    }

    pub fn disc(&mut self, center: Vec2, radius: f32, color: Color) {
        self.fill(Rect::around(center, Vec2::splat(2.0 * radius)), radius, color);
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        self.use_atlas();
        let side = (to - from).normalize_or_zero().perp();
        let half = (width * self.area.scale / 2.0).max(0.5);
        let first = self.next_vertex();
        self.soak(Rect::new(
            Vec2::ZERO,
            Vec2::new(from.distance(to) * self.area.scale, half * 2.0),
        ));
        for (away, solid) in
            [(-half - 0.5, false), (0.5 - half, true), (half - 0.5, true), (half + 0.5, false)]
        {
            let (white, ink) = (self.atlas.white(), self.ink(color, solid));
            let ends =
                [from, to].map(|end| vertex(self.area.to_pixels(end) + side * away, white, ink));
            self.target.vertex_buffer.extend(ends);
        }
        for strip in [first, first + 2, first + 4] {
            self.target.triangle_buffer.extend(halves([strip, strip + 1, strip + 3, strip + 2]));
        }
    }

    /// Joins outlines of a rounded rectangle, each some pixels inside its edge and either solid or
    /// clear. Fading from one to the next is what smooths the edge. Returns the first outline.
    fn loops(
        &mut self,
        rect: Rect,
        radius: f32,
        color: Color,
        loops: &[(f32, bool)],
    ) -> Option<std::ops::Range<u32>> {
        let rect = self.snapped(rect);
        if rect.is_empty() || color.0[3] == 0 {
            return None;
        }
        self.use_atlas();
        self.soak(rect);
        let radius = (radius * self.area.scale).min(rect.size().min_element() / 2.0).max(0.0);
        let steps = (1 + (radius.sqrt() * 1.5) as usize).min(MOST_STEPS);
        let (first, spokes, white) = (self.next_vertex(), &SPOKES[steps], self.atlas.white());
        for &(inset, solid) in loops {
            let ink = self.ink(color, solid);
            let radius = if radius > 0.0 { (radius - inset).max(0.0) } else { 0.0 };
            let centers = rect.inset(inset + radius);
            let (middle, half) = (centers.center(), centers.size() / 2.0);
            let point = move |&[corner, spoke]: &[Vec2; 2]| {
                vertex(middle + half * corner + radius * spoke, white, ink)
            };
            self.target.vertex_buffer.extend(spokes.iter().map(point));
        }
        let count = spokes.len() as u32;
        for inner in (0..loops.len() as u32 - 1).map(|number| first + number * count) {
            let quad = move |a: u32| {
                let b = if a + 1 < inner + count { a + 1 } else { inner };
                halves([a, b, b + count, a + count])
            };
            // All of one half first, since a list is filled fastest from one plain range.
            self.target.triangle_buffer.extend((inner..inner + count).map(|a| quad(a)[0]));
            self.target.triangle_buffer.extend((inner..inner + count).map(|a| quad(a)[1]));
        }
        Some(first..first + count)
    }
}
