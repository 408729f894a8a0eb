//! A small file can unpack to a huge picture.

use std::io::Cursor;

use image::ImageFormat::{Bmp, Dds, Gif, Jpeg, Png, Tga, Tiff};
use image::{ImageDecoder, ImageReader};

use crate::limits::PICTURE_SIDE;
use crate::outline::unless_panic;

pub const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "bmp", "tga", "tif", "tiff", "dds"];

/// Fyrox goes by the contents, and takes what it cannot read for TGA. A damaged picture weighs
/// nothing: that is found when it is loaded, and stops nothing.
pub fn weight(bytes: &[u8]) -> Result<u64, String> {
    let size = |format| {
        let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().ok()?;
        Some((decoder.dimensions(), decoder.total_bytes()))
    };
    let size = |format| unless_panic(|| size(format)).flatten();
    let guessed = match image::guess_format(bytes) {
        Err(_) => None,
        Ok(Dds) => dds_size(bytes),
        Ok(format @ (Png | Jpeg | Gif | Bmp | Tiff)) => size(format),
        Ok(other) => return Err(format!("a picture is in the format {other:?}. Save it as PNG.")),
    };
    let mut weight = 0;
    for ((width, height), decoded) in guessed.into_iter().chain(size(Tga)) {
        if width.max(height) > PICTURE_SIDE {
            return Err(format!(
                "a picture is {width} by {height} pixels. Make it at most {PICTURE_SIDE} each way."
            ));
        }
        // Its smaller copies add a third.
        weight = weight.max(decoded / 3 * 4);
    }
    Ok(weight)
}

/// Fyrox has two readers for these. The second unpacks to four bytes a pixel.
fn dds_size(bytes: &[u8]) -> Option<((u32, u32), u64)> {
    let number = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let (height, width) = (number(12)?, number(16)?);
    let unpacked = (u64::from(width) * u64::from(height)).saturating_mul(4);
    Some(((width, height), unpacked.max(bytes.len() as u64)))
}
