//! Small games, as pack files.

use std::fs;
use std::path::PathBuf;

use kumpu_pack::{NoScenes, Version};
use tempfile::TempDir;

/// It shows which version runs, and counts each player's visits and goodbyes in saved data.
pub const COUNTER: &str = r#"
local kumpu = require("kumpu")
local STEP = 1
local rules = {
  state = { step = 0, ticks = 0 },
  player = { visits = 0, goodbyes = 0, moves = 0 },
  input = { move = kumpu.vector({ max = 1 }) },
}
function rules.join(game, player)
  player.saved:get("goodbyes", "recall")
  player.saved:add("visits", 1, "count")
end
function rules.recall(game, player, goodbyes) player.goodbyes = goodbyes or 0 end
function rules.count(game, player, visits) player.visits = visits end
function rules.leave(game, player) player.saved:update("goodbyes", "one_more") end
function rules.one_more(old) return (old or 0) + 1 end
function rules.control(game, player)
  if player.input.move ~= vec(0, 0, 0) then player.moves = player.moves + 1 end
end
function rules.tick(game)
  game.state.step = STEP
  game.state.ticks = game.state.ticks + 1
end
return rules
"#;

pub fn counter(step: u32) -> String {
    COUNTER.replace("STEP = 1", &format!("STEP = {step}"))
}

pub struct Pack {
    pub path: PathBuf,
    manifest: String,
    _folder: TempDir,
}

impl Pack {
    /// `settings` are more lines for `game.toml`.
    pub fn new(settings: &str, rules: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let manifest = format!("name = \"Counter\"\n{settings}");
        let pack = Self { path: folder.path().join("game.kumpu"), manifest, _folder: folder };
        pack.replace(rules);
        pack
    }

    pub fn with(&self, rules: &str) -> Version {
        version(&self.manifest, rules)
    }

    /// Returns the new version's name.
    pub fn replace(&self, rules: &str) -> String {
        let version = self.with(rules);
        version.save(&self.path).unwrap();
        version.hash().to_string()
    }
}

/// A game of these files, as a folder.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let game = tempfile::tempdir().unwrap();
    fs::create_dir(game.path().join("scripts")).unwrap();
    files.iter().for_each(|(path, text)| fs::write(game.path().join(path), text).unwrap());
    game
}

pub fn version(manifest: &str, rules: &str) -> Version {
    let files = [("game.toml", manifest), ("scripts/rules.lua", rules)];
    Version::from_sources(files.map(|(path, text)| (path.into(), text.into())), &mut NoScenes)
        .unwrap()
}
