//! Markers and trigger zones have no look of their own, so the viewport draws them as lines.

use fyrox::core::algebra::{Matrix4, Point3, Vector3};
use fyrox::core::{color::Color, math::aabb::AxisAlignedBoundingBox};
use fyrox::graph::SceneGraph;
use fyrox::scene::collider::{Collider, ColliderShape};
use fyrox::scene::debug::{Line, SceneDrawingContext};
use fyroxed_base::Editor;
use kumpu_scene::is_marker;

use crate::open::open;

const MARKER: Color = Color::opaque(255, 0, 200);
const ZONE: Color = Color::opaque(0, 90, 255);
const SIDES: usize = 16;

/// A flag, and an arrow along the ground for the way that the marker faces.
const FLAG: [[[f32; 3]; 2]; 6] = [
    [[0.0, 0.0, 0.0], [0.0, 2.0, 0.0]],
    [[0.0, 2.0, 0.0], [0.8, 1.7, 0.0]],
    [[0.8, 1.7, 0.0], [0.0, 1.4, 0.0]],
    [[0.0, 0.0, 0.0], [0.0, 0.0, 1.4]],
    [[0.0, 0.0, 1.4], [0.3, 0.0, 1.0]],
    [[0.0, 0.0, 1.4], [-0.3, 0.0, 1.0]],
];

pub fn draw(editor: &mut Editor) {
    let Some((scene, root)) = open(editor).map(|open| (open.scene.scene, open.root)) else {
        return;
    };
    let scene = &mut editor.engine.scenes[scene];
    let lines = &mut scene.drawing_context;
    for (_, node) in scene.graph.traverse_iter(root).skip(1) {
        if is_marker(node) {
            marker(lines, node.global_transform_without_scaling());
        } else if let Some(sensor) = node.cast::<Collider>().filter(|found| found.is_sensor()) {
            zone(lines, sensor.shape(), node.global_transform_without_scaling());
        }
    }
}

fn marker(lines: &mut SceneDrawingContext, pose: Matrix4<f32>) {
    for ends in FLAG {
        let [begin, end] = ends.map(|end| pose.transform_point(&Point3::from(end)).coords);
        lines.add_line(Line { begin, end, color: MARKER });
    }
    lines.draw_wire_sphere(pose.column(3).xyz(), 0.5, SIDES, MARKER);
}

/// Fyrox draws every collider's outline, and that is left to serve for the rarer shapes.
fn zone(lines: &mut SceneDrawingContext, shape: &ColliderShape, pose: Matrix4<f32>) {
    match shape {
        ColliderShape::Cuboid(cuboid) => {
            // Stripes set it apart from a solid box.
            for level in [0.0, 0.5, 1.0] {
                let half = cuboid.half_extents.component_mul(&Vector3::new(1.01, level, 1.01));
                lines.draw_oob(&AxisAlignedBoundingBox::from_min_max(-half, half), pose, ZONE);
            }
        }
        ColliderShape::Ball(ball) => {
            lines.draw_sphere(pose.column(3).xyz(), SIDES, SIDES, ball.radius, ZONE);
        }
        ColliderShape::Cylinder(it) => {
            lines.draw_cylinder(SIDES, it.radius, it.half_height * 2.0, true, pose, ZONE);
        }
        ColliderShape::Cone(it) => {
            lines.draw_cone(SIDES, it.radius, it.half_height * 2.0, pose, ZONE, true);
        }
        ColliderShape::Capsule(it) => {
            lines.draw_segment_capsule(it.begin, it.end, it.radius, SIDES, SIDES, pose, ZONE);
        }
        _ => {}
    }
}
