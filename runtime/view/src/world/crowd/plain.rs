//! Materials that stand in for a model's own, and draw the same picture with less work.
//!
//! Fyrox's shaders bind nine textures for each call, and have the colour in the material. These
//! bind one at most, and each copy brings its colour along, so more things share a call.

use std::sync::OnceLock;

use fyrox::core::algebra::{Vector2, Vector3};
use fyrox::material::shader::{
    RenderPassDefinition, Shader, ShaderResource, ShaderResourceExtension, ShaderSourceCode,
};
use fyrox::material::{Material, MaterialProperty, MaterialResource};
use fyrox::renderer::is_shadow_pass;
use fyrox::resource::gltf::material::GLTF_SHADER;
use fyrox::resource::texture::TextureResource;
use kumpu_frame::Color;
use rustc_hash::FxHashMap;

use crate::world::tint;

const PICTURE: &str = "diffuseTexture";

/// A material that has one of Fyrox's shaders for solid surfaces, in other forms.
#[derive(Clone, Debug)]
pub struct StandIns {
    pub shadow: MaterialResource,
    /// With its colour. There is none if it needs more than one picture.
    pub plain: Option<(MaterialResource, Color)>,
    /// A herd has no place on a light map.
    pub has_light_map: bool,
}

/// All that a stand-in is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Recipe {
    picture: Option<TextureResource>,
    is_two_sided: bool,
    /// A shadow has none.
    finish: Option<Finish>,
}

/// The properties in `plain.shader`, as bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Finish {
    repeat: [u32; 2],
    metal_and_roughness: [u32; 2],
    glow: [u32; 3],
    layer: u32,
}

#[derive(Default)]
pub struct Plains(FxHashMap<Recipe, MaterialResource>);

impl Plains {
    pub fn stand_ins(&mut self, material: &MaterialResource) -> Option<StandIns> {
        let material = material.state();
        let material = material.data_ref()?;
        let [is_standard, is_two_sided, is_gltf] = [
            ShaderResource::standard(),
            ShaderResource::standard_twosides(),
            GLTF_SHADER.resource(),
        ]
        .map(|shader| shader == *material.shader());
        (is_standard || is_two_sided || is_gltf).then_some(())?;
        let (picture, color) = (material.texture(PICTURE), tint::own_color(material));
        let mut make = |finish| {
            let recipe = Recipe { picture: picture.clone(), is_two_sided, finish };
            self.0.entry(recipe).or_insert_with_key(Recipe::material).clone()
        };
        // Fyrox leaves out what is less than half solid.
        let finish = Finish::of(material, is_gltf).filter(|_| color.0[3] >= 128);
        Some(StandIns {
            shadow: make(None),
            plain: finish.map(|finish| (make(Some(finish)), color)),
            has_light_map: material.texture("lightmapTexture").is_some(),
        })
    }

    pub fn forget_unused(&mut self) {
        self.0.retain(|_, material| material.use_count() > 1);
    }
}

impl Finish {
    /// What the shader would work out from its properties, and from the textures that it falls back on.
    fn of(material: &Material, is_gltf: bool) -> Option<Self> {
        let mut maps = material.bindings().iter().filter(|(name, _)| name.as_str() != PICTURE);
        let group = material.property_group_ref("properties");
        let get = |name: &str| group?.property_ref(name);
        let float = |name, usual| get(name).and_then(MaterialProperty::as_float).unwrap_or(usual);
        if maps.any(|(_, map)| map.as_texture().is_some()) || float("parallaxCenter", 0.0) < 0.0 {
            return None;
        }
        let repeat = get("texCoordScale").and_then(MaterialProperty::as_vector2);
        let glow = get("emissionStrength").and_then(MaterialProperty::as_vector3);
        let (metal_and_roughness, glow) = if is_gltf {
            let factors = [float("metallicFactor", 1.0), float("roughnessFactor", 1.0)];
            (factors, glow.map_or([2.0; 3], Into::into))
        } else {
            ([0.0, 1.0], [0.0; 3])
        };
        Some(Self {
            repeat: repeat.map_or([1.0; 2], Into::into).map(f32::to_bits),
            metal_and_roughness: metal_and_roughness.map(f32::to_bits),
            glow: glow.map(f32::to_bits),
            layer: get("layerIndex").and_then(MaterialProperty::as_uint).unwrap_or(0),
        })
    }
}

impl Recipe {
    fn material(&self) -> MaterialResource {
        static SHADERS: [OnceLock<ShaderResource>; 8] = [const { OnceLock::new() }; 8];
        let ways = [self.picture.is_some(), self.is_two_sided, self.finish.is_some()];
        let number = ways.into_iter().fold(0, |number, way| 2 * number + usize::from(way));
        let mut material =
            Material::from_shader(SHADERS[number].get_or_init(|| self.shader()).clone());
        material.bind("picture", self.picture.clone());
        if let Some(Finish { repeat, metal_and_roughness, glow, layer }) = self.finish {
            let pair = |bits: [u32; 2]| Vector2::from(bits.map(f32::from_bits));
            material.set_property("repeat", pair(repeat));
            material.set_property("metalAndRoughness", pair(metal_and_roughness));
            material.set_property("glow", Vector3::from(glow.map(f32::from_bits)));
            material.set_property("layer", layer);
        }
        MaterialResource::new_embedded(material)
    }

    fn shader(&self) -> ShaderResource {
        let mut shader = Shader::from_string(include_str!("plain.shader")).expect("it parses");
        let (has_picture, is_shadow) = (self.picture.is_some(), self.finish.is_none());
        let definition = &mut shader.definition;
        definition.resources.retain(|resource| match resource.name.as_str() {
            "picture" => has_picture,
            "properties" => !is_shadow,
            "fyrox_lightData" => is_shadow,
            _ => true,
        });
        let any = definition.passes.remove(0);
        let fyrox = match self.is_two_sided {
            true => ShaderResource::standard_twosides(),
            false => ShaderResource::standard(),
        };
        for RenderPassDefinition { name, draw_parameters, .. } in
            &fyrox.data_ref().definition.passes
        {
            if is_shadow && is_shadow_pass(name) || !is_shadow && name == "GBuffer" {
                let picture = if has_picture { "#define PICTURE" } else { "" };
                let source = |any: &ShaderSourceCode| {
                    ShaderSourceCode(format!("#define {name}\n{picture}\n{}", any.0))
                };
                definition.passes.push(RenderPassDefinition {
                    name: name.clone(),
                    draw_parameters: draw_parameters.clone(),
                    vertex_shader: source(&any.vertex_shader),
                    fragment_shader: source(&any.fragment_shader),
                    ..any
                });
            }
        }
        ShaderResource::new_embedded(shader)
    }
}
