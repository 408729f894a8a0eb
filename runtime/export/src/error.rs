//! Why an export failed, in words for the author.

use std::io;
use std::path::{Path, PathBuf};

use kumpu_pack::Problem;

use crate::Platform;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Game(#[from] Problem),
    #[error(
        "The {platform} runtime {} cannot be used: {cause}. Build it with `./dev runtime \
         {platform}` in Kumpu's checkout, or download the result of its Runtimes workflow and \
         name that folder with --runtimes.",
        path.display()
    )]
    Runtime { platform: Platform, path: PathBuf, cause: String },
    #[error(
        "An APK cannot be made without {0}. On Debian or Ubuntu: apt-get install aapt \
         android-framework-res zipalign apksigner. Elsewhere install a JDK and the Android SDK \
         with its build tools and one platform, and set ANDROID_HOME to the SDK's folder."
    )]
    NoTool(String),
    #[error("{tool} failed: {output}")]
    Tool { tool: &'static str, output: String },
    #[error(
        "'{}' exists and is no earlier export. Give --out {wanted}.",
        path.display()
    )]
    Occupied { path: PathBuf, wanted: &'static str },
    #[error(
        "The signing key {} would be inside the game's folder, and be shared along with it. Name \
         a place outside with --data-dir or --key.",
        .0.display()
    )]
    KeyInGame(PathBuf),
    #[error(
        "The APK cannot be signed with {}: {cause}. If that key has a password of your own, set \
         KUMPU_KEY_PASSWORD. If it is lost or damaged, restore it from a backup: an app signed \
         with another key does not install over the old one.",
        path.display()
    )]
    Key { path: PathBuf, cause: String },
    #[error("{} cannot be written: {cause}.", path.display())]
    Write { path: PathBuf, cause: io::Error },
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }
}
