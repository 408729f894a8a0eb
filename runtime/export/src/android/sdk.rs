//! Android's tools: those of the SDK in `ANDROID_HOME`, or else the ones that Debian packages.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, path};

use crate::Error;

const DEBIANS_FRAMEWORK: &str = "/usr/share/android-framework-res/framework-res.apk";

pub(super) struct Sdk<'a> {
    /// What the manifest's `android:` names are looked up in.
    pub framework: PathBuf,
    /// Empty when the tools are on the PATH.
    tools: PathBuf,
    work: &'a Path,
}

impl<'a> Sdk<'a> {
    /// The tools will run in the folder `work`.
    pub fn find(work: &'a Path) -> Result<Self, Error> {
        let home = env::var_os("ANDROID_HOME").and_then(|home| path::absolute(home).ok());
        let (tools, framework) = match home {
            Some(home) => (
                newest(&home.join("build-tools"))?,
                newest(&home.join("platforms"))?.join("android.jar"),
            ),
            None => (PathBuf::new(), DEBIANS_FRAMEWORK.into()),
        };
        if !framework.is_file() {
            return Err(Error::NoTool(framework.display().to_string()));
        }
        Ok(Self { framework, tools, work })
    }

    pub fn run(
        &self,
        tool: &'static str,
        prepare: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<(), Error> {
        let program = match tool {
            // It comes with Java, which apksigner needs anyway.
            "keytool" => tool.into(),
            "apksigner" if cfg!(windows) => self.tools.join("apksigner.bat"),
            _ => self.tools.join(tool),
        };
        let mut command = Command::new(&program);
        let output = prepare(&mut command).current_dir(self.work).stdin(Stdio::null()).output();
        let output = output.map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::NoTool(program.display().to_string()),
            _ => Error::Tool { tool, output: error.to_string() },
        })?;
        if output.status.success() {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
        // A Java stack trace tells an author nothing.
        let lines: Vec<_> = said.lines().filter(|line| !line.starts_with('\t')).collect();
        Err(Error::Tool { tool, output: lines.join(" ") })
    }
}

/// The entry with the highest numbers in its name, such as `35.0.1` or `android-35`.
fn newest(folder: &Path) -> Result<PathBuf, Error> {
    let numbers = |name: &str| -> Vec<u32> {
        name.split(['.', '-']).filter_map(|part| part.parse().ok()).collect()
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let newest = entries.max_by_key(|entry| numbers(&entry.file_name().to_string_lossy()));
    newest.map(|entry| entry.path()).ok_or_else(|| Error::NoTool(folder.display().to_string()))
}
