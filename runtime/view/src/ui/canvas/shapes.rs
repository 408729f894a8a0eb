//! Rounded rectangles and lines, with smooth edges.

use std::f32::consts::FRAC_PI_2;

use fyrox::core::math::TriangleDefinition;
use kumpu_frame::{Color, Vec2};

use super::Canvas;
use crate::ui::Rect;

impl Canvas<'_> {
    pub fn fill(&mut self, rect: Rect, radius: f32, color: Color) {
        if let Some(points) = self.loops(rect, radius, color, &[(0.5, true), (-0.5, false)]) {
            for point in points.start + 2..points.end {
                self.target.triangle_buffer.push(TriangleDefinition([
                    points.start,
                    point - 1,
                    point,
                ]));
            }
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
            for end in [from, to] {
                self.vertex(
                    self.area.to_pixels(end) + side * away,
                    self.atlas.white(),
                    self.ink(color, solid),
                );
            }
        }
        for strip in [first, first + 2, first + 4] {
            self.join([strip, strip + 1, strip + 3, strip + 2]);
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
        let steps = (radius.sqrt() * 1.5).ceil().clamp(1.0, 32.0) as u32;
        let (first, count) = (self.next_vertex(), 4 * (steps + 1));
        let turn = Vec2::from_angle(FRAC_PI_2 / steps as f32);
        for &(inset, solid) in loops {
            let ink = self.ink(color, solid);
            let radius = if radius > 0.0 { (radius - inset).max(0.0) } else { 0.0 };
            let centers = rect.inset(inset + radius);
            for start in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
                let center = centers.center() + (start + start.perp()) * centers.size() / 2.0;
                let mut spoke = start * radius;
                for _ in 0..=steps {
                    self.vertex(center + spoke, self.atlas.white(), ink);
                    spoke = turn.rotate(spoke);
                }
            }
        }
        for inner in (0..loops.len() as u32 - 1).map(|number| first + number * count) {
            for point in 0..count {
                let (a, b) = (inner + point, inner + (point + 1) % count);
                self.join([a, b, b + count, a + count]);
            }
        }
        Some(first..first + count)
    }
}
