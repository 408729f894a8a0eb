//! The key that signs an APK. Android installs an update only if the same key signed the old app.

use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use kumpu_pack::{Access, Draft, Scratch};

use super::Sdk;
use crate::Error;

const PASSWORD_VARIABLE: &str = "KUMPU_KEY_PASSWORD";
/// Java's key stores must have one. What guards this key is that only its owner can read the file.
const USUAL_PASSWORD: &str = "kumpu-key";

pub struct Signing {
    pub key: Key,
    /// Where the key must not be, since an author shares that folder.
    pub game_folder: PathBuf,
}

pub enum Key {
    /// The one in this data folder, which the first export makes.
    InDataFolder(PathBuf),
    /// A key store of the author's own. A mistyped path must not quietly become a new key.
    Named(PathBuf),
}

impl Signing {
    /// Returns the key's path if it had to be made.
    pub(super) fn sign(&self, sdk: &Sdk, from: &str, to: &str) -> Result<Option<PathBuf>, Error> {
        let (key, may_make) = match &self.key {
            Key::InDataFolder(folder) => (folder.join("android-key.p12"), true),
            Key::Named(path) => (path.clone(), false),
        };
        let key = path::absolute(&key).map_err(Error::writing(&key))?;
        if lies_in(&key, &self.game_folder) {
            return Err(Error::KeyInGame(key));
        }
        let password = env::var(PASSWORD_VARIABLE).unwrap_or_else(|_| USUAL_PASSWORD.into());
        let is_new = may_make && !key.exists() && make(sdk, &key, &password)?;
        let signed = sdk.run("apksigner", |it| {
            it.args(["sign", "--ks"]).arg(&key).env(PASSWORD_VARIABLE, &password);
            it.args(["--ks-pass", &format!("env:{PASSWORD_VARIABLE}")]);
            // The first scheme is for older Androids than ours, and would move the aligned files.
            it.args(["--v1-signing-enabled", "false", "--out", to, from])
        });
        match signed {
            Err(Error::Tool { output, .. }) => Err(Error::Key { path: key, cause: output }),
            signed => signed.map(|()| is_new.then_some(key)),
        }
    }
}

/// Returns false if another export made it meanwhile.
fn make(sdk: &Sdk, key: &Path, password: &str) -> Result<bool, Error> {
    let (folder, unwritable) = (key.parent().unwrap_or(key), Error::writing(key));
    let scratch = Scratch::new().map_err(unwritable)?;
    let made = scratch.path().join("key.p12");
    sdk.run("keytool", |it| {
        it.args(["-genkeypair", "-alias", "kumpu", "-dname", "CN=Kumpu game author"]);
        it.args(["-keyalg", "RSA", "-keysize", "3072", "-validity", "36500"]);
        it.args(["-storetype", "PKCS12", "-storepass:env", PASSWORD_VARIABLE]);
        it.arg("-keystore").arg(&made).env(PASSWORD_VARIABLE, password)
    })?;
    let keep = || {
        fs::create_dir_all(folder)?;
        match Draft::new(key, &fs::read(&made)?, Access::Private)?.commit_if_new() {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            kept => kept.map(|()| true),
        }
    };
    keep().map_err(unwritable)
}

/// `path` need not exist yet.
fn lies_in(path: &Path, folder: &Path) -> bool {
    let nearest = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
    nearest.zip(folder.canonicalize().ok()).is_some_and(|(path, folder)| path.starts_with(folder))
}
