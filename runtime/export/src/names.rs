//! A game's name, made fit for file systems, app stores and XML.

use std::fmt;
use std::str::FromStr;

use kumpu_pack::Hash;

/// Leaves room for an extension within the 255 bytes that file systems allow.
const MAX_FILE_NAME_BYTES: usize = 200;
const MAX_ID_BYTES: usize = 150;

/// What Android and macOS know an app by, such as `com.example.hill`.
#[derive(Clone, Debug)]
pub struct AppId(String);

impl AppId {
    pub(crate) fn for_name(name: &str) -> Self {
        let mut word: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        // Two names that differ only in letters which an id cannot hold must still be two apps.
        if !name.is_ascii() || word.is_empty() {
            word += &Hash::of(name.as_bytes()).short();
        }
        let start = if word.starts_with(|c: char| c.is_ascii_digit()) { "g" } else { "" };
        Self(format!("games.kumpu.{start}{}", word.to_ascii_lowercase()))
    }
}

impl FromStr for AppId {
    type Err = &'static str;

    /// Takes only what both systems do: Android refuses `-`, and macOS `_`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphabetic())
                && word.chars().all(|c| c.is_ascii_alphanumeric())
        };
        let fits = text.contains('.') && text.len() <= MAX_ID_BYTES && text.split('.').all(is_word);
        fits.then(|| Self(text.to_owned())).ok_or(
            "expected up to 150 characters such as com.example.hill: words joined by dots, each a \
             letter and then letters or digits",
        )
    }
}

impl fmt::Display for AppId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The words of the name, joined by `separator`: legal on every system, whichever exports it.
pub(crate) fn file_name(name: &str, separator: &str) -> String {
    let name = name.replace('\'', "");
    let words = name.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation());
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(separator);
    let joined = joined[..joined.floor_char_boundary(MAX_FILE_NAME_BYTES)].trim_end();
    let lower = joined.to_ascii_lowercase();
    let stem = lower.trim_end_matches(|c: char| c.is_ascii_digit());
    match stem {
        _ if joined.is_empty() => "Game".into(),
        // Windows keeps these for devices, whatever the extension.
        "con" | "prn" | "aux" | "nul" | "com" | "lpt" => format!("{joined}{separator}Game"),
        _ => joined.into(),
    }
}

pub(crate) fn xml(text: &str) -> String {
    let legal = text.replace(['\u{fffe}', '\u{ffff}'], "");
    legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
