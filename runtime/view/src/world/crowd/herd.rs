//! Many copies of a mesh in one draw call.
//!
//! Fyrox has no instancing, but its shaders can move each vertex by one of 255 bones. A herd is a
//! mesh repeated, with each copy tied to a bone of its own, so the picture stays as it was.

use fyrox::core::math::TriangleDefinition;
use fyrox::material::shader::ShaderDefinition;
use fyrox::scene::mesh::buffer::VertexAttributeUsage::{Normal, Position, Tangent, TexCoord0};
use fyrox::scene::mesh::buffer::{TriangleBuffer, VertexBuffer, VertexReadTrait};
use fyrox::scene::mesh::surface::{SurfaceData, SurfaceResource};
use fyrox::scene::mesh::vertex::AnimatedVertex;

/// Vertices, or pairs of triangles.
const MOST_IN_A_HERD: usize = 1 << 16;
/// A mesh too large for this many keeps a graphics card busy for longer than its draw call takes.
const FEWEST_COPIES: usize = 8;

#[derive(Clone, Debug)]
pub struct Herd {
    pub mesh: SurfaceResource,
    pub copies: usize,
    /// Of one copy.
    pub triangles: usize,
    pub weight: usize,
}

impl Herd {
    pub fn new(mesh: &SurfaceResource, most_copies: usize) -> Option<Self> {
        let mesh = mesh.state();
        let mesh = mesh.data_ref()?;
        let (count, triangles) = (mesh.vertex_buffer.vertex_count(), mesh.geometry_buffer.len());
        let size = (count as usize).max(triangles / 2).max(1);
        let copies = (MOST_IN_A_HERD / size).min(most_copies);
        let copies = Some(copies.min(ShaderDefinition::MAX_BONE_MATRICES))
            .filter(|&it| it >= FEWEST_COPIES)?;
        let vertices = mesh.vertex_buffer.iter().map(|vertex| {
            Some(AnimatedVertex {
                position: vertex.read_3_f32(Position).ok()?,
                normal: vertex.read_3_f32(Normal).ok()?,
                tangent: vertex.read_4_f32(Tangent).ok()?,
                tex_coord: vertex.read_2_f32(TexCoord0).unwrap_or_default(),
                bone_weights: [1.0, 0.0, 0.0, 0.0],
                bone_indices: [0; 4],
            })
        });
        let one: Vec<_> = vertices.collect::<Option<_>>()?;
        let (mut vertices, mut corners) = (Vec::new(), Vec::new());
        for copy in 0..copies as u32 {
            vertices.extend(
                one.iter().map(|&it| AnimatedVertex { bone_indices: [copy as u8; 4], ..it }),
            );
            let moved = |it: &TriangleDefinition| {
                TriangleDefinition(it.0.map(|corner| corner + copy * count))
            };
            corners.extend(mesh.geometry_buffer.iter().map(moved));
        }
        let all = SurfaceData::new(
            VertexBuffer::new(vertices.len(), vertices).ok()?,
            TriangleBuffer::new(corners),
        );
        Some(Self {
            mesh: SurfaceResource::new_embedded(all),
            copies,
            triangles,
            weight: copies * size,
        })
    }
}
