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
    /// No shadows or smoothing, fewer pixels in a large window, and at most 30 frames a second.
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

impl Quality {
    /// Low where the processor does the drawing.
    pub(super) fn for_renderer(renderer: &Renderer) -> Self {
        let server = renderer.graphics_server().as_any().downcast_ref::<GlGraphicsServer>();
        // SAFETY: the renderer's context is current on this thread, and this only reads a name.
        let name = server.map(|server| unsafe { server.gl.get_parameter_string(glow::RENDERER) });
        let name = name.unwrap_or_default().to_lowercase();
        tracing::debug!("drawing with {name}");
        let software = ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"];
        if software.iter().any(|word| name.contains(word)) { Self::Low } else { Self::High }
    }

    /// A texture to draw the world into, if a window of this size has too many pixels.
    pub(super) fn small_world(self, size: [u32; 2]) -> Option<TextureResource> {
        let scale = (FEW_PIXELS / (size[0] as f32 * size[1] as f32)).sqrt();
        let [width, height] = size.map(|length| (length as f32 * scale).ceil() as u32);
        // Stretching it over the window takes time too.
        (self == Self::Low && scale < 0.9)
            .then(|| TextureResource::new_render_target(width, height))
    }

    pub(super) fn settings(self) -> QualitySettings {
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
