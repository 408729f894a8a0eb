// What Fyrox's standard shaders come to for a surface with at most one picture, for many copies at
// once. `plain.rs` makes each pass from this one, with the pass's name and PICTURE as macros.
(
    name: "KumpuPlain",
    resources: [
        (name: "picture", kind: Texture(kind: Sampler2D, fallback: White), binding: 0),
        (
            name: "properties",
            kind: PropertyGroup([
                (name: "repeat", kind: Vector2(value: (1.0, 1.0))),
                (name: "metalAndRoughness", kind: Vector2(value: (0.0, 1.0))),
                (name: "glow", kind: Vector3(value: (0.0, 0.0, 0.0))),
                (name: "layer", kind: UInt(value: 0)),
            ]),
            binding: 0,
        ),
        (name: "fyrox_instanceData", kind: PropertyGroup([]), binding: 1),
        (name: "fyrox_boneMatrices", kind: PropertyGroup([]), binding: 2),
        (name: "fyrox_lightData", kind: PropertyGroup([]), binding: 3),
    ],
    disabled_passes: ["Forward"],
    passes: [
        (
            name: "Any",
            vertex_shader: r#"
                layout (location = 0) in vec3 vertex;
                layout (location = 1) in vec2 vertexPlace;
                layout (location = 2) in vec3 vertexNormal;
                layout (location = 5) in vec4 vertexCopy;
                #ifdef PICTURE
                out vec2 place;
                #endif
                #ifdef GBuffer
                out vec3 normal;
                flat out vec4 color;
                #endif
                #ifdef PointShadow
                out vec3 fromLight;
                #endif

                mat4 pose() {
                    if (fyrox_instanceData.useSkeletalAnimation) {
                        return fyrox_boneMatrices.matrices[int(vertexCopy.x)];
                    }
                    // A mesh that is alone may be no herd, and have bone numbers of its own.
                    int at = fyrox_instanceData.blendShapesCount > 16 ? 4 * int(vertexCopy.x) : 0;
                    return mat4(
                        fyrox_instanceData.blendShapesWeights[at],
                        fyrox_instanceData.blendShapesWeights[at + 1],
                        fyrox_instanceData.blendShapesWeights[at + 2],
                        fyrox_instanceData.blendShapesWeights[at + 3]);
                }

                void main() {
                    mat4 own = pose();
                    vec3 position = (own * vec4(vertex, 1.0)).xyz;
                    gl_Position = fyrox_instanceData.worldViewProjection * vec4(position, 1.0);
                    #ifdef PICTURE
                    place = vertexPlace;
                    #endif
                    #ifdef GBuffer
                    normal = normalize(mat3(own) * vertexNormal);
                    color = vec4(own[0].w, own[1].w, own[2].w, own[3].w);
                    #endif
                    #ifdef PointShadow
                    fromLight = position - fyrox_lightData.lightPosition;
                    #endif
                }
            "#,
            fragment_shader: r#"
                #ifdef PICTURE
                in vec2 place;
                #endif
                #ifdef GBuffer
                in vec3 normal;
                flat in vec4 color;
                layout (location = 0) out vec4 outColor;
                layout (location = 1) out vec4 outNormal;
                layout (location = 2) out vec4 outGlow;
                layout (location = 3) out vec4 outMaterial;
                layout (location = 4) out uint outLayer;
                #endif
                #ifdef PointShadow
                in vec3 fromLight;
                layout (location = 0) out float outDistance;
                #endif

                void main() {
                    #ifdef GBuffer
                    vec4 shown = color;
                    #ifdef PICTURE
                    shown *= texture(picture, place * properties.repeat);
                    if (shown.a < 0.5) discard;
                    #endif
                    outColor = vec4(shown.rgb, 1.0);
                    outNormal = vec4(normalize(normal) * 0.5 + 0.5, 1.0);
                    outGlow = vec4(properties.glow, 1.0);
                    outMaterial = vec4(properties.metalAndRoughness, 1.0, 1.0);
                    outLayer = properties.layer;
                    #elif defined(PICTURE)
                    if (texture(picture, place).a < 0.2) discard;
                    #endif
                    #ifdef PointShadow
                    outDistance = length(fromLight);
                    #endif
                }
            "#,
        ),
    ],
)
