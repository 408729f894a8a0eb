//! The secret key by which a host knows this device again.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use kumpu_net::Identity;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

/// A key that no other running process uses. Two with one key would take each other's seat.
pub struct StoredIdentity {
    secret: [u8; 32],
    /// The system lets go of it when the process ends, however it ends.
    _lock: File,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    secret: [u8; 32],
}

impl StoredIdentity {
    /// Takes the first free key, so that a process that is started again gets the one it had.
    pub fn claim(folder: &Path) -> io::Result<Self> {
        let folder = folder.join("identities");
        std::fs::create_dir_all(&folder)?;
        let mut number = 1;
        loop {
            let lock = File::create(folder.join(format!("{number}.lock")))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => number += 1,
                // Rust has no file locks on Android, where an app is one process anyway.
                Err(TryLockError::Error(error)) if error.kind() != io::ErrorKind::Unsupported => {
                    return Err(error);
                }
                _ => {
                    let secret = secret_in(&folder.join(format!("{number}.key")))?;
                    return Ok(Self { secret, _lock: lock });
                }
            }
        }
    }

    pub fn identity(&self) -> Identity {
        Identity::from_secret(self.secret)
    }
}

fn secret_in(path: &Path) -> io::Result<[u8; 32]> {
    // The parser's own message may quote the key.
    let parse = |text: &str| toml::from_str(text).map_err(|_| "it holds no key".to_owned());
    if let Some(Stored { secret, .. }) = super::read(path, parse)? {
        return Ok(secret);
    }
    let stored = Stored { version: FORMAT, secret: rand::random() };
    super::replace(path, toml::to_string(&stored).map_err(io::Error::other)?.as_bytes())?;
    Ok(stored.secret)
}
