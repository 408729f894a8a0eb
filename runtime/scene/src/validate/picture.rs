//! A small file can unpack to a huge picture.

use std::io::Cursor;

use image::{ImageFormat, ImageReader};

pub const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "bmp", "tga", "tif", "tiff", "dds"];
const LONGEST_SIDE: u32 = 4096;

/// How many pixels Fyrox would decode. It goes by the contents, and takes what it does not know
/// for TGA. A damaged picture has none: that is found when it is loaded, and stops nothing.
pub fn pixels(bytes: &[u8]) -> Result<u64, String> {
    let guesses = image::guess_format(bytes).into_iter().chain([ImageFormat::Tga]);
    let sizes = guesses
        .flat_map(|format| ImageReader::with_format(Cursor::new(bytes), format).into_dimensions());
    match sizes.max_by_key(|&(width, height)| width.max(height)) {
        Some((width, height)) if width.max(height) > LONGEST_SIDE => Err(format!(
            "a picture is {width} by {height} pixels. Make it at most {LONGEST_SIDE} each way."
        )),
        size => Ok(size.map_or(0, |(width, height)| u64::from(width * height))),
    }
}
