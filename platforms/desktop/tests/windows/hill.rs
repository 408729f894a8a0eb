//! A copy of King of the Hill that a test may edit.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// Puts where each ball is into the state, which is all that `--json` shows of a match.
const WATCH_THE_BALLS: &str = "
rules.player.place = kumpu.vector()
local tick = rules.tick
function rules.tick(game, dt)
  tick(game, dt)
  for _, player in ipairs(game.players) do player.place = player.ball.position end
end
return rules
";

pub struct Hill {
    folder: TempDir,
    rules: String,
}

impl Hill {
    pub fn copy() -> Self {
        let (root, folder) =
            (concat!(env!("CARGO_MANIFEST_DIR"), "/../.."), tempfile::tempdir().unwrap());
        let mut copy = Command::new("cp");
        copy.current_dir(root).args(["-r", "game.toml", "scripts", "scenes", "assets"]);
        assert!(copy.arg(folder.path()).status().unwrap().success());
        let rules = std::fs::read_to_string(folder.path().join("scripts/rules.lua")).unwrap();
        let rules =
            rules.trim_end().strip_suffix("return rules").unwrap().to_owned() + WATCH_THE_BALLS;
        Self { folder, rules }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Gives new values to constants of the rules, and saves the file.
    pub fn set(&mut self, constants: &[(&str, &str)]) {
        for (name, value) in constants {
            let start = format!("local {name} = ");
            let old = self.rules.lines().find(|line| line.starts_with(&start)).expect(name);
            self.rules = self.rules.replace(old, &(start + value));
        }
        std::fs::write(self.path().join("scripts/rules.lua"), &self.rules).unwrap();
    }
}
