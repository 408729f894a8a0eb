// Fyrox's own particle shader reads only the red of a texture. This one shows a picture in its
// colours, which are multiplied by their opacity.
(
    name: "KumpuParticles",
    resources: [
        (name: "picture", kind: Texture(kind: Sampler2D, fallback: White), binding: 0),
        (name: "fyrox_cameraData", kind: PropertyGroup([]), binding: 0),
    ],
    disabled_passes: ["GBuffer", "DirectionalShadow", "PointShadow", "SpotShadow"],
    passes: [
        (
            name: "Forward",
            draw_parameters: DrawParameters(
                cull_face: None,
                color_write: ColorMask(red: true, green: true, blue: true, alpha: false),
                depth_write: false,
                stencil_test: None,
                depth_test: Some(Less),
                blend: Some(BlendParameters(
                    func: BlendFunc(
                        sfactor: SrcAlpha,
                        dfactor: OneMinusSrcAlpha,
                        alpha_sfactor: SrcAlpha,
                        alpha_dfactor: OneMinusSrcAlpha,
                    ),
                    equation: BlendEquation(rgb: Add, alpha: Add),
                )),
                stencil_op: StencilOp(fail: Keep, zfail: Keep, zpass: Keep, write_mask: 0xFFFF_FFFF),
                scissor_box: None,
            ),
            vertex_shader: r#"
                layout (location = 0) in vec3 center;
                layout (location = 1) in vec2 corner;
                layout (location = 2) in float size;
                layout (location = 4) in vec4 color;
                out vec2 place;
                out vec4 tint;

                void main() {
                    place = vec2(corner.x, 1.0 - corner.y);
                    tint = color;
                    vec2 away = (corner - 0.5) * size;
                    vec3 position = center + away.x * fyrox_cameraData.sideVector
                        + away.y * fyrox_cameraData.upVector;
                    gl_Position = fyrox_cameraData.viewProjectionMatrix * vec4(position, 1.0);
                }
            "#,
            fragment_shader: r#"
                in vec2 place;
                in vec4 tint;
                out vec4 result;

                void main() {
                    vec4 texel = texture(picture, place);
                    result = S_SRGBToLinear(vec4(texel.rgb / max(texel.a, 0.001), texel.a) * tint);
                }
            "#,
        ),
    ],
)
