//! Which paths belong to a game. The `kumpu` command's build script includes this file to embed a
//! game, so it must use nothing outside the standard library, not even the rest of this crate.

pub const MANIFEST: &str = "game.toml";
/// With the manifest, the only places that are read, watched, sent or packed.
pub const FOLDERS: [&str; 3] = ["scripts", "scenes", "assets"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Scripts and the manifest: must be UTF-8.
    Source,
    Text,
    /// Text or binary, as its first bytes say.
    Fyrox,
    Binary,
}

impl Kind {
    /// `None` for all that is not part of a game, editors' swap and backup files included.
    pub(crate) fn of(path: &str) -> Option<Self> {
        if path == MANIFEST {
            return Some(Self::Source);
        }
        if !is_in_game_folder(path) {
            return None;
        }
        let (stem, extension) = path.rsplit_once('.')?;
        match extension.to_ascii_lowercase().as_str() {
            // Fyrox keeps these beside a file, and they count only if that file does.
            "meta" | "options" => Self::by_extension(stem.rsplit_once('.')?.1).map(|_| Self::Text),
            _ => Self::by_extension(extension),
        }
    }

    fn by_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "lua" => Self::Source,
            "shader" | "svg" | "gltf" => Self::Text,
            "rgs" | "material" | "surface" => Self::Fyrox,
            "png" | "jpg" | "jpeg" | "gif" | "bmp" | "tga" | "tif" | "tiff" | "dds" => Self::Binary,
            "glb" | "bin" | "wav" | "ogg" | "flac" | "mp3" | "ttf" | "otf" => Self::Binary,
            _ => return None,
        })
    }
}

/// Whether `path`, relative to a game's folder and with `/` between its parts, is part of the game.
pub fn is_game_file(path: &str) -> bool {
    Kind::of(path).is_some()
}

/// Whether `path` is one of the [`FOLDERS`] or lies in one, and is not hidden.
pub(crate) fn is_in_game_folder(path: &str) -> bool {
    let mut parts = path.split('/');
    parts.next().is_some_and(|folder| FOLDERS.contains(&folder))
        && parts.all(|part| !part.starts_with(['.', '~']))
}
