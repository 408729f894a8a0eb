//! The runtime by itself. Exported games are tested with the `kumpu` command that makes them.

use std::process::Command;

#[test]
fn a_runtime_with_no_game_beside_it_says_what_is_missing() {
    let mut player = Command::new(env!("CARGO_BIN_EXE_kumpu-player"));
    let output = player.args(["--headless", "--bind", "127.0.0.1"]).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(said.contains("game.kumpu") && said.contains("kumpu export"), "{said}");
}
