//! What users have stored in format 1 must open in every later Kumpu. Never remake these samples.

use std::fs;
use std::path::{Path, PathBuf};

use kumpu_app::{Config, Event, Game, StoredIdentity};
use tempfile::TempDir;

use crate::device::{device, hosting};
use crate::player::{Player, config};

fn sample(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/app/format-1").join(path)
}

fn device_with(path: &str) -> TempDir {
    let device = device("Clapping");
    let place = device.path().join("data").join(path);
    fs::create_dir_all(place.parent().unwrap()).unwrap();
    fs::copy(sample(path), place).unwrap();
    device
}

#[test]
fn a_pack_of_format_1_keeps_its_hash_and_plays_its_level() {
    let game = Game { path: Some(sample("game.kumpu")), ..Game::default() };
    assert_eq!(game.load().unwrap().hash().short(), "561a7932");
    let device = device("Clapping");
    let host = Player::start(Config { game, headless: true, ..hosting(&device) });
    let state =
        host.hears(|event| if let Event::State(state) = event { Some(state) } else { None });
    assert_eq!(state["players"][0]["fields"]["found"], "a ball of radius 0.8");
}

#[test]
fn settings_of_format_1_are_shown() {
    let device = device_with("settings.toml");
    let player = Player::start(config(device.path()));
    player.sees("Äijä");
    player.press("Settings");
    player.sees("127.0.0.1:28560");
    player.sees("127.0.0.2");
}

#[test]
fn a_key_of_format_1_is_the_same_player() {
    let device = device_with("identities/1.key");
    let stored = StoredIdentity::claim(&device.path().join("data")).unwrap();
    assert_eq!(
        stored.identity().public().to_string(),
        "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a"
    );
}
