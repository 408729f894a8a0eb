//! A folder with a game of one button.

use std::fs;

use kumpu_app::{Config, Event, Start};
use tempfile::TempDir;

use crate::player::config;

pub const RULES: &str = r#"local rules = { state = { claps = 0, ticks = 0 }, rpc = {} }
rules.rpc.clap = { run = function(game) game.state.claps += 1 end }
function rules.tick(game)
  game.state.ticks += 1
  if game.state.ticks == 30 then game:emit("bell") end
end
return rules"#;

const VIEW: &str = r#"local ui = require("kumpu.ui")
return {
  on = { bell = function() print("rang") end },
  ui = function(game)
    return { "Claps " .. game.state.claps, ui.button({ "Clap", press = function() game:call("clap") end }) }
  end,
}"#;

pub fn device(game: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("game/scripts")).unwrap();
    save(&folder, "game.toml", &format!("name = '{game}'"));
    save(&folder, "scripts/rules.lua", RULES);
    save(&folder, "scripts/view.lua", VIEW);
    folder
}

pub fn save(device: &TempDir, path: &str, text: &str) {
    fs::write(device.path().join("game").join(path), text).unwrap();
}

pub fn is_at_tick(event: Event, tick: u64) -> Option<()> {
    matches!(event, Event::State(state) if state["tick"] == tick).then_some(())
}

/// On a port of the system's choosing, so that no other test's code can lead to it.
pub fn hosting(device: &TempDir) -> Config {
    Config { start: Start::Host, port: Some(0), ..config(device.path()) }
}
