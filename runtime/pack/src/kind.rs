//! The kinds of file in a game, and what is done to those that are text.

mod paths;

use crate::{File, Problem};
pub use paths::{FOLDERS, MANIFEST, is_game_file};
pub(crate) use paths::{Kind, is_in_game_folder};

pub const RULES: &str = "scripts/rules.lua";
/// The picture that stands for an exported game.
pub const ICON: &str = "assets/icon.png";
/// What the pack inside an exported game is called.
pub const EXPORTED_PACK: &str = "game.kumpu";

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// How a Fyrox file that was saved as text begins.
const FYROX_TEXT: &[u8] = b"FTAX";

impl Kind {
    /// Makes a file that is the same whichever editor or checkout wrote it.
    pub(crate) fn normalise(self, bytes: Vec<u8>) -> File {
        let mut text = bytes.as_slice();
        while let Some(rest) = text.strip_prefix(BYTE_ORDER_MARK) {
            text = rest;
        }
        match self {
            Self::Binary => File::new(bytes),
            Self::Fyrox if !text.starts_with(FYROX_TEXT) => File::new(bytes),
            _ if text.contains(&b'\r') => File::new(with_line_feeds(text)),
            _ => File::new(text),
        }
    }
}

pub(crate) fn is_scene(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("rgs"))
}

/// Levels live outside the [`FOLDERS`], so that no source file can pass for one.
pub(crate) fn level_path(scene: &str) -> String {
    format!("levels/{scene}.level")
}

pub(crate) fn scene_of_level(path: &str) -> Option<&str> {
    let scene = path.strip_prefix("levels/")?.strip_suffix(".level")?;
    (is_scene(scene) && is_game_file(scene)).then_some(scene)
}

pub(crate) fn source_text<'a>(path: &str, file: &'a File) -> Result<&'a str, Problem> {
    // UTF-16 with no byte-order mark is often valid UTF-8 too, but full of zeros.
    let offset = match str::from_utf8(&file.bytes).map(|text| (text, text.find('\0'))) {
        Ok((text, None)) => return Ok(text),
        Ok((_, Some(offset))) => offset,
        Err(error) => error.valid_up_to(),
    };
    let message = "this is not UTF-8 text. Save the file with the encoding UTF-8.";
    Err(Problem::new(path, message).at_offset(&file.bytes, offset))
}

fn with_line_feeds(text: &[u8]) -> Vec<u8> {
    let mut lines = text.split(|&byte| byte == b'\r');
    let mut result = Vec::with_capacity(text.len());
    result.extend_from_slice(lines.next().unwrap_or_default());
    for line in lines {
        result.push(b'\n');
        result.extend_from_slice(line.strip_prefix(b"\n").unwrap_or(line));
    }
    result
}
