//! The secret that lets an operator in.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use kumpu_pack::Hash;

const SHORTEST: usize = 16;

/// Only the hash is kept. Comparing two of blake3's takes the same time wherever they differ.
pub struct Token(blake3::Hash);

impl Token {
    pub fn new(text: &str) -> io::Result<Self> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.len() < SHORTEST || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(io::Error::other(format!(
                "a token is {SHORTEST} or more ASCII letters, digits and marks, with no spaces"
            )));
        }
        Ok(Self(blake3::hash(text.as_bytes())))
    }

    /// Reads the file, and first makes it with a random token if there is none.
    pub fn in_file(path: &Path) -> io::Result<Self> {
        if !path.try_exists()? {
            // Only its owner can read a temporary file, and it keeps that mode.
            let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
            writeln!(file, "{}", Hash(rand::random()))?;
            file.as_file().sync_all()?;
            match file.persist_noclobber(path) {
                Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => {
                    return Err(failure.error);
                }
                _ => {}
            }
        }
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&path.metadata()?) & 0o077 != 0 {
            return Err(io::Error::other(
                "other users can reach it. Delete it to get a new one, or `chmod 600` it",
            ));
        }
        Self::new(&fs::read_to_string(path)?)
    }

    pub(super) fn is(&self, offered: &str) -> bool {
        self.0 == blake3::hash(offered.as_bytes())
    }
}
