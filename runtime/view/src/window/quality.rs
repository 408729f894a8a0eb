//! How much work goes into the 3D picture.

use std::str::FromStr;

use fyrox::graphics_gl::server::GlGraphicsServer;
use fyrox::renderer::{QualitySettings, Renderer};
use fyrox::resource::texture::{TextureResource, TextureResourceExtension};
use glow::HasContext;

/// The most pixels in the 3D picture at low quality. The UI always has all of the window's.
const FEW_PIXELS: f32 = 800.0 * 500.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// For a cheap phone: no shadows or smoothing, and fewer pixels in a large window.
    Low,
    High,
}

impl FromStr for Quality {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "low" => Ok(Self::Low),
            "high" => Ok(Self::High),
            _ => Err(format!("the quality is 'low' or 'high', not '{text}'")),
        }
    }
}

/// The OpenGL that a window got.
#[derive(Debug, Default)]
pub struct Driver {
    pub renderer: String,
    /// OpenGL ES, as on a phone.
    pub is_embedded: bool,
}

impl Driver {
    pub fn of(renderer: &Renderer) -> Self {
        let server = renderer.graphics_server().as_any().downcast_ref::<GlGraphicsServer>();
        server.map_or_else(Self::default, |server| Self {
            // SAFETY: the renderer's context is current on this thread, and this only reads a name.
            renderer: unsafe { server.gl.get_parameter_string(glow::RENDERER) },
            is_embedded: server.gl.version().is_embedded,
        })
    }

    /// Whether the processor does the drawing.
    pub(super) fn is_software(&self) -> bool {
        let names = ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"];
        names.iter().any(|name| self.renderer.to_lowercase().contains(name))
    }

    pub fn quality(&self) -> Quality {
        if self.is_embedded || self.is_software() { Quality::Low } else { Quality::High }
    }
}

impl Quality {
    /// A texture to draw the world into, if a window of this size has too many pixels.
    pub(super) fn small_world(self, size: [u32; 2]) -> Option<TextureResource> {
        let scale = (FEW_PIXELS / (size[0] as f32 * size[1] as f32)).sqrt();
        let [width, height] = size.map(|length| (length as f32 * scale).ceil() as u32);
        // Stretching it over the window takes time too.
        (self == Self::Low && scale < 0.9)
            .then(|| TextureResource::new_render_target(width, height))
    }

    pub fn settings(self) -> QualitySettings {
        let mut settings = match self {
            Self::Low => QualitySettings::low(),
            Self::High => QualitySettings::high(),
        };
        if self == Self::Low {
            (settings.csm_settings.enabled, settings.csm_settings.size) = (false, 1);
            (settings.use_ssao, settings.fxaa) = (false, false);
        }
        // Fyrox's frame holds no light above 1, where its bloom begins.
        settings.hdr_settings.bloom_settings.use_bloom = false;
        settings
    }
}
