//! A game, a data folder, and the `kumpu` command on them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use kumpu_pack::{Hash, RULES};
use tempfile::TempDir;

use crate::process::{Process, program};
use crate::support::{copy, game};

pub struct Device {
    game: TempDir,
    data: TempDir,
}

impl Device {
    pub fn bare() -> Result<Self> {
        Ok(Self { game: tempfile::tempdir()?, data: tempfile::tempdir()? })
    }

    pub fn with_hill() -> Result<Self> {
        Ok(Self { game: copy(&*game(".")?)?, data: tempfile::tempdir()? })
    }

    /// King of the Hill, whose rules require so many more modules of 60 lines.
    pub fn with_scripts(count: usize) -> Result<Self> {
        let (device, mut rules) = (Self::with_hill()?, String::new());
        for module in 0..count {
            let function = |at| {
                format!(
                    "function M.step{at}(list, limit)\n  local sum = {module}\n  \
                     for i, item in ipairs(list) do sum = sum + math.min(item * {at}, limit) / i end\n  \
                     return sum, string.format(\"%d of {at}\", #list)\nend\n\n"
                )
            };
            let functions: String = (0..10).map(function).collect();
            device.write(
                &format!("scripts/more/m{module}.lua"),
                format!("local M = {{}}\n{functions}return M"),
            )?;
            rules += &format!("require(\"more.m{module}\")\n");
        }
        device.write(RULES, rules + &fs::read_to_string(device.path(RULES))?)?;
        Ok(device)
    }

    /// King of the Hill with files of 1 MB, which compress no more than real music does.
    pub fn with_megabytes(count: usize) -> Result<Self> {
        let device = Self::with_hill()?;
        let mut noise = std::iter::successors(Some(Hash::of(&[])), |last| Some(Hash::of(&last.0)));
        for file in 0..count {
            let bytes: Vec<_> = noise.by_ref().take(1_000_000 / 32).flat_map(|it| it.0).collect();
            device.write(&format!("assets/music/{file}.ogg"), bytes)?;
        }
        Ok(device)
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.game.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        fs::create_dir_all(self.path(path).parent().context("it is in the game's folder")?)?;
        Ok(fs::write(self.path(path), bytes)?)
    }

    pub fn command(&self, arguments: &str) -> Result<Command> {
        let mut command = Command::new(program("kumpu")?);
        command.current_dir(self.game.path()).args(arguments.split(' '));
        command.args(["--bind", "127.0.0.1", "--json", "--data-dir"]).arg(self.data.path());
        Ok(command)
    }

    pub fn run(&self, arguments: &str) -> Result<Process> {
        Process::start(self.command(arguments)?.arg("--headless"))
    }

    /// Returns the host and its icon code.
    pub fn host(&self, start: u32) -> Result<(Process, String)> {
        let host = self.run(&format!("host --start {start}"))?;
        let code: Vec<String> = serde_json::from_value(host.event("listening")?.1["code"].take())?;
        Ok((host, code.join("-")))
    }
}
