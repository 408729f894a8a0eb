//! SVG, PNG and JPEG files, as textures of the size at which they are shown.

mod svg;

use std::io::Cursor;
use std::rc::Rc;

use fyrox::resource::texture::{
    Texture, TextureKind, TextureMinificationFilter, TexturePixelKind, TextureResource,
    TextureWrapMode,
};
use image::{DynamicImage, ImageError, ImageFormat, ImageReader, Limits, RgbaImage};
use kumpu_frame::Vec2;
use kumpu_pack::{Hash, Version};
use svg::Svg;

use crate::cache::Cache;
use crate::problems::guarded;

/// The longest side of a PNG or JPEG, in pixels.
const LONGEST_SIDE: u32 = 4096;
const PIXEL_BUDGET: usize = 32 << 20;

pub struct Picture {
    hash: Hash,
    /// In its own pixels.
    pub size: Vec2,
    data: Data,
}

enum Data {
    Vector(Box<Svg>),
    /// With its colours multiplied by their opacity, as all that we upload.
    Bitmap(DynamicImage),
}

pub struct Pictures {
    decoded: Cache<Hash, Result<Rc<Picture>, String>>,
    textures: Cache<(Hash, [u32; 2]), TextureResource>,
}

impl Default for Pictures {
    fn default() -> Self {
        Self { decoded: Cache::new(PIXEL_BUDGET), textures: Cache::new(PIXEL_BUDGET) }
    }
}

impl Pictures {
    pub fn load(&mut self, files: &Version, path: &str) -> Result<Rc<Picture>, String> {
        let file = files.need(path)?;
        if let Some(known) = self.decoded.get(&file.hash) {
            return known;
        }
        if self.decoded.is_full() {
            return Err(
                "too many images are shown at once. Show fewer, or make them smaller.".into()
            );
        }
        let is_svg = path.to_ascii_lowercase().ends_with(".svg");
        let read =
            guarded(|| if is_svg { read_svg(&file.bytes) } else { read_bitmap(&file.bytes) });
        let weight = match &read {
            Ok((size, Data::Bitmap(_))) => size.element_product() as usize,
            // What it is read into is several times its size, and far more where it repeats itself.
            _ => file.bytes.len().max(16 << 10) * 4,
        };
        let picture = read.map(|(size, data)| Rc::new(Picture { hash: file.hash, size, data }));
        self.decoded.insert(file.hash, picture, weight)
    }

    /// Whether [`Self::texture`] has nothing to do.
    pub fn has_texture(&mut self, picture: &Picture, shown: Vec2) -> bool {
        self.textures.get(&(picture.hash, picture.raster_size(shown))).is_some()
    }

    pub fn is_full(&self) -> bool {
        self.textures.is_full()
    }

    /// A texture with enough detail for `picture` at a size in pixels.
    pub fn texture(&mut self, picture: &Picture, shown: Vec2) -> Option<TextureResource> {
        let size = picture.raster_size(shown);
        let key = (picture.hash, size);
        if let Some(known) = self.textures.get(&key) {
            return Some(known);
        }
        if self.textures.is_full() {
            return None;
        }
        let pixels = guarded(|| Ok(picture.raster(size))).ok().flatten()?;
        let weight = pixels.len() / 4;
        Some(self.textures.insert(key, texture(size, pixels), weight))
    }

    pub fn forget_unused_files(&mut self) {
        self.decoded.sweep();
    }

    pub fn forget_unused_textures(&mut self) {
        self.textures.sweep();
    }
}

impl Picture {
    /// Large sizes come in steps, so that a picture that grows is not drawn anew in every frame.
    fn raster_size(&self, shown: Vec2) -> [u32; 2] {
        let longest = shown.max_element().max(1.0);
        let stepped = |steps: f32| ((longest.log2() * steps).ceil() / steps).exp2();
        let longest = match &self.data {
            Data::Vector(svg) if longest <= 160.0 => longest.min(svg.longest_raster),
            Data::Vector(svg) => stepped(16.0).min(svg.longest_raster),
            Data::Bitmap(_) => stepped(2.0).min(self.size.max_element()),
        };
        let size = self.size * (longest / self.size.max_element());
        size.round().max(Vec2::ONE).as_uvec2().to_array()
    }

    fn raster(&self, [width, height]: [u32; 2]) -> Option<Vec<u8>> {
        match &self.data {
            Data::Vector(svg) => svg.raster([width, height]),
            Data::Bitmap(bitmap) => Some(resized(bitmap, [width, height])),
        }
    }
}

pub fn resized(bitmap: &DynamicImage, [width, height]: [u32; 2]) -> Vec<u8> {
    bitmap.resize_exact(width, height, image::imageops::FilterType::Triangle).into_bytes()
}

/// A texture of RGBA `pixels` that is drawn at about its own size.
pub fn texture([width, height]: [u32; 2], pixels: Vec<u8>) -> TextureResource {
    let kind = TextureKind::Rectangle { width, height };
    let mut texture = Texture::from_bytes(kind, TexturePixelKind::RGBA8, pixels)
        .expect("there are four bytes for each pixel");
    texture.set_minification_filter(TextureMinificationFilter::Linear);
    texture.set_s_wrap_mode(TextureWrapMode::ClampToEdge);
    texture.set_t_wrap_mode(TextureWrapMode::ClampToEdge);
    texture.set_anisotropy_level(1.0);
    TextureResource::new_embedded(texture)
}

/// Reads a PNG or JPEG.
pub fn read_plain(bytes: &[u8]) -> Result<RgbaImage, String> {
    let format = image::guess_format(bytes)
        .ok()
        .filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg))
        .ok_or("this is not an SVG, PNG or JPEG image. Save it as one of them.")?;
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    let image = reader.decode().map_err(|error| match error {
        ImageError::Limits(_) => {
            format!("the image is too large. Make it at most {LONGEST_SIDE} pixels wide and high.")
        }
        error => format!("the image is damaged ({error}). Save it again."),
    })?;
    Ok(image.into_rgba8())
}

/// The same, with its colours multiplied by their opacity.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage, String> {
    let mut image = read_plain(bytes)?;
    for [red, green, blue, alpha] in image.as_chunks_mut().0 {
        for part in [red, green, blue] {
            *part = (u16::from(*part) * u16::from(*alpha) / 255) as u8;
        }
    }
    Ok(image.into())
}

fn read_bitmap(bytes: &[u8]) -> Result<(Vec2, Data), String> {
    let bitmap = decode(bytes)?;
    Ok((Vec2::new(bitmap.width() as f32, bitmap.height() as f32), Data::Bitmap(bitmap)))
}

fn read_svg(bytes: &[u8]) -> Result<(Vec2, Data), String> {
    Svg::read(bytes).map(|svg| (svg.size(), Data::Vector(svg.into())))
}
