use kumpu_vet::{limits::PICTURE_SIDE, validate};

use crate::{assert_limit, assert_refused};

/// Only the header, of a picture with four bytes to a pixel.
pub fn tga(width: u16, height: u16) -> Vec<u8> {
    [&[0, 0, 10][..], &[0; 9], &width.to_le_bytes(), &height.to_le_bytes(), &[32, 8]].concat()
}

#[test]
fn a_picture_is_measured_by_its_contents_whatever_it_is_called() {
    let encoded = |format, side| {
        let mut bytes = std::io::Cursor::new(Vec::new());
        image::RgbImage::new(side as u32, 1).write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    };
    for format in ["png", "jpg", "gif", "bmp", "tga", "tif"] {
        let format = image::ImageFormat::from_extension(format).unwrap();
        let check = |side| validate("a.png", &encoded(format, side));
        assert_limit(PICTURE_SIDE.into(), "at most 4096", check);
    }
    assert_limit(PICTURE_SIDE.into(), "at most 4096", |side| {
        validate("a.png", &[&b"DDS \x7c\0\0\0\0\0\0\0"[..], &side.to_le_bytes()].concat())
    });
    assert_refused(validate("a.png", b"qoif\xff\xff\xff\xff"), "Save it as PNG");
}
