use kumpu_pack::{Manifest, Problem, suggest};

use crate::{assert_refused, version};

fn manifest(text: &str) -> Result<Manifest, Problem> {
    let files = [("game.toml", text.as_bytes()), ("scenes/main.rgs", b"FBAF")];
    Ok(version(&files)?.manifest().clone())
}

#[test]
fn a_name_is_enough() {
    let expected = Manifest {
        name: "Äijä 王".into(),
        scene: None,
        min_players: 1,
        max_players: 16,
        max_spectators: 0,
        tick_rate: 60,
        send_rate: 30,
        view_distance: None,
        grace_seconds: 60,
    };
    assert_eq!(manifest("name = 'Äijä 王'"), Ok(expected));
}

#[test]
fn every_setting_is_read() {
    let text = "name = 'A'\nscene = 'scenes/main.rgs'\nmin_players = 2\nmax_players = 1_000\n\
                max_spectators = 3\ntick_rate = 120.0\nsend_rate = 40\nview_distance = 25\n\
                grace_seconds = 0";
    let expected = Manifest {
        name: "A".into(),
        scene: Some("scenes/main.rgs".into()),
        min_players: 2,
        max_players: 1000,
        max_spectators: 3,
        tick_rate: 120,
        send_rate: 40,
        view_distance: Some(25.0),
        grace_seconds: 0,
    };
    assert_eq!(manifest(text), Ok(expected));
}

#[test]
fn a_slow_game_sends_no_faster_than_it_ticks() {
    assert_eq!(manifest("name = 'A'\ntick_rate = 10").unwrap().send_rate, 10);
}

#[test]
fn the_editor_can_start_a_game_in_another_scene() {
    let original = version(&[("scenes/b.rgs", b"FBAF")]).unwrap();
    let expected = Manifest { scene: Some("scenes/b.rgs".into()), ..original.manifest().clone() };
    assert_eq!(original.with_scene("scenes/b.rgs").unwrap().manifest(), &expected);
    assert_refused(original.with_scene("scenes/c.rgs"), "scenes/c.rgs: ", "no file");
}

#[test]
fn a_slip_is_named_with_its_line_and_the_way_out() {
    for (line, words) in [
        ("max_player = 4", "no setting 'max_player'. Did you mean 'max_players'?"),
        ("tick-rate = 4", "Did you mean 'tick_rate'?"),
        ("[game]", "no setting 'game'"),
        ("max_players = 0", "max_players must be a whole number from 1 to 4096, not 0."),
        ("max_players = \"8\"", "not \"8\"."),
        ("max_spectators = -1", "from 0 to 4096, not -1."),
        ("min_players = 17", "from 1 to 16 (max_players), not 17."),
        ("send_rate = 61", "from 1 to 60 (tick_rate), not 61."),
        ("tick_rate = 59.9", "a whole number"),
        ("tick_rate = 99999999999999999999999", "a whole number"),
        ("view_distance = nan", "metres above 0"),
        ("scene = 'main.rgs'", "no file 'main.rgs'. Did you mean 'scenes/main.rgs'?"),
        ("scene = 'scenes\\main.rgs'", "Did you mean 'scenes/main.rgs'?"),
        ("scene = 'scripts/rules.lua'", "must be the path of a scene"),
        ("scene = main", "A line should look like"),
        ("name = 'B'", "duplicate key"),
    ] {
        assert_refused(manifest(&format!("name = 'A'\r\n\r\n{line}\r\n")), "game.toml:3: ", words);
    }
}

#[test]
fn a_game_must_have_a_name_that_can_be_shown() {
    assert_refused(manifest(""), "game.toml: ", "has no name");
    for name in ["' '", "\"a\\nb\"", "7", &format!("'{}'", "x".repeat(65))] {
        assert_refused(manifest(&format!("name = {name}")), "game.toml:1: ", "1 to 64 characters");
    }
}

#[test]
fn only_a_near_name_is_suggested() {
    assert_eq!(suggest("scroe", ["ball", "score", "scores"]), " Did you mean 'score'?");
    assert_eq!(suggest("SCORE", ["score"]), " Did you mean 'score'?");
    assert_eq!(suggest("health", ["ball", "score"]), "");
}

#[test]
fn a_manifest_that_nests_as_deep_as_its_size_allows_is_refused() {
    for opening in ["[", "{a=", "{a.", "[{a="] {
        let text = format!("name = {}", opening.repeat(65_000 / opening.len()));
        assert_refused(manifest(&text), "game.toml:1: ", "A line should look like");
    }
    assert_refused(manifest(&format!("{}a = 1", "a.".repeat(30_000))), "game.toml:1: ", "");
}
