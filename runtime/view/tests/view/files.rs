//! Games with files that are made on the spot.

use std::io::Cursor;
use std::sync::Arc;

use kumpu_frame::Event;
use kumpu_pack::Version;
use kumpu_scene::Baker;

pub const WIDE_SVG: &[u8] =
    br#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 80 40"><rect width="80" height="40"/></svg>"#;

pub fn game(files: &[(&str, &[u8])]) -> Arc<Version> {
    let always: [(&str, &[u8]); 2] =
        [("game.toml", b"name = 'Test'"), ("scripts/rules.lua", b"return {}")];
    let files = always.iter().chain(files).map(|(path, bytes)| (path.to_string(), bytes.to_vec()));
    Arc::new(Version::from_sources(files, &mut Baker::default()).unwrap())
}

pub fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::DynamicImage::new_rgb8(width, height)
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// Each as `file: message`.
pub fn problems(events: Vec<Event>) -> Vec<String> {
    let text = |event| match event {
        Event::Problem { file, message } => Some(format!("{file}: {message}")),
        _ => None,
    };
    events.into_iter().filter_map(text).collect()
}
