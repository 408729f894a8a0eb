// Textures hold colours multiplied by their opacity, so that edges filter without a dark fringe.
// Fyrox blends its UI with plain colours, so the shader divides the opacity out again.
(
    name: "KumpuUi",
    resources: [
        (name: "fyrox_widgetTexture", kind: Texture(kind: Sampler2D, fallback: White), binding: 0),
        (name: "fyrox_widgetData", kind: PropertyGroup([]), binding: 0),
    ],
    passes: [
        (
            name: "Forward",
            vertex_shader: r#"
                layout (location = 0) in vec2 position;
                layout (location = 1) in vec2 source;
                layout (location = 2) in vec4 color;
                out vec2 place;
                out vec4 tint;

                void main() {
                    place = source;
                    tint = color;
                    gl_Position = fyrox_widgetData.projectionMatrix * vec4(position, 1.0, 1.0);
                }
            "#,
            fragment_shader: r#"
                in vec2 place;
                in vec4 tint;
                out vec4 result;

                void main() {
                    vec4 texel = textureLod(fyrox_widgetTexture, place, 0.0);
                    result = vec4(texel.rgb / max(texel.a, 0.001), texel.a) * tint;
                }
            "#,
        ),
    ],
)
