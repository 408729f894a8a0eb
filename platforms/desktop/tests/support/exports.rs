//! `kumpu export` on a device, with runtimes that the test lays out.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::device::Device;
use crate::process::Process;

impl Device {
    /// A place outside the game's folder.
    pub fn beside(&self, path: &str) -> PathBuf {
        self.folder().with_file_name(path)
    }

    /// Installs a runtime's file, such as `linux/kumpu-player`.
    pub fn add_runtime(&self, file: &str, bytes: &[u8]) {
        let path = self.beside("runtimes").join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn exporter(&self, arguments: &str, out: &Path) -> Command {
        let mut command = self.command(&format!("export {arguments} --runtimes ../runtimes"));
        command.arg("--out").arg(out).env_remove("KUMPU_KEY_PASSWORD");
        command
    }

    pub fn export(&self, arguments: &str, out: &Path) -> Process {
        Process::spawn(&mut self.exporter(arguments, out))
    }
}

/// Runs a tool that must succeed, and returns what it printed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}
