//! The game's icon, in the forms that the platforms want.

use std::io::Cursor;

use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageFormat, ImageReader, Limits, RgbaImage};
use kumpu_pack::{ICON, Problem, Version};

const KUMPUS_OWN: &[u8] = include_bytes!("../icon.png");
const MAX_SIDE: u32 = 4096;

/// A square picture.
pub(crate) struct Icon(pub DynamicImage);

impl Icon {
    pub fn of(version: &Version) -> Result<Self, Problem> {
        let bytes = version.get(ICON).map_or(KUMPUS_OWN, |file| &file.bytes);
        let mut reader = ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png);
        let mut limits = Limits::default();
        (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
        reader.limits(limits);
        let picture = reader.decode().map_err(|error| {
            let advice = format!("Save it as a PNG of at most {MAX_SIDE} by {MAX_SIDE} pixels.");
            Problem::new(ICON, format!("the icon cannot be read ({error}). {advice}"))
        })?;
        let side = picture.width().max(picture.height());
        let margin = |length: u32| i64::from((side - length) / 2);
        let mut square = RgbaImage::new(side, side);
        let (left, top) = (margin(picture.width()), margin(picture.height()));
        imageops::replace(&mut square, &picture.into_rgba8(), left, top);
        Ok(Self(square.into()))
    }

    pub fn png(&self, side: u32) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        let picture = self.0.resize_exact(side, side, FilterType::Lanczos3);
        picture.write_to(&mut bytes, ImageFormat::Png).expect("this is memory");
        bytes.into_inner()
    }

    /// Apple's format: a chunk that holds a chunk for each size.
    pub fn icns(&self) -> Vec<u8> {
        let chunk = |kind: &[u8; 4], body: Vec<u8>| {
            [&kind[..], &(body.len() as u32 + 8).to_be_bytes(), &body].concat()
        };
        let sizes = [(b"ic07", 128), (b"ic08", 256), (b"ic09", 512)];
        chunk(b"icns", sizes.map(|(kind, side)| chunk(kind, self.png(side))).concat())
    }
}
