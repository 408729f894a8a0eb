use std::fs;

use kumpu_pack::{MAX_FILE_BYTES, NoScenes, Version};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use crate::{Folder, Mirror, assert_refused, paths, version};

#[test]
fn only_the_games_own_files_are_taken() {
    let folder = Folder::new();
    let taken = ["assets/deep/Äijä 王.PNG", "assets/hit.ogg", "assets/hit.ogg.meta"];
    let left = [
        "README.md",
        "main.lua",
        "tests/rules.lua",
        "levels/scenes/main.rgs.level",
        "assets/notes.txt",
        "assets/notes.txt.meta",
        "assets/.private/key.png",
        "scripts/.rules.lua.swp",
        "scripts/.#rules.lua",
        "scripts/#rules.lua#",
        "scripts/~rules.lua",
        "scripts/rules.lua~",
        "scripts/rules.lua.tmp",
        "scripts/rules.lua.bak",
    ];
    for path in taken.iter().chain(&left) {
        folder.write(path, "x");
    }
    let expected = [&taken[..], &["game.toml", "scripts/rules.lua"]].concat();
    assert_eq!(paths(&folder.load().unwrap()), expected);
}

#[cfg(unix)]
#[test]
fn links_are_not_followed() {
    use std::os::unix::fs::symlink;
    let folder = Folder::new();
    folder.write("private/diary.lua", "secret");
    symlink(folder.path("private/diary.lua"), folder.path("scripts/diary.lua")).unwrap();
    symlink(folder.path("private"), folder.path("scripts/more")).unwrap();
    symlink(folder.path("private"), folder.path("assets")).unwrap();
    assert_eq!(paths(&folder.load().unwrap()), ["game.toml", "scripts/rules.lua"]);
}

#[test]
fn a_windows_checkout_with_byte_order_marks_is_the_same_version() {
    let texts = [
        ("game.toml", "name = 'A'\nscene = 'scenes/a.rgs'\n"),
        ("scripts/rules.lua", "-- é\nreturn {}\n"),
        ("scenes/a.rgs", "FTAX:2;\n__ROOT__[0:]{0:\n}\n"),
        ("scenes/a.rgs.meta", "(\n)\n"),
        ("assets/a.svg", "<svg>\n</svg>\n"),
    ];
    let (unix, windows) = (Folder::new(), Folder::new());
    for (path, text) in texts {
        unix.write(path, text);
        windows.write(path, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    assert_eq!(windows.load().unwrap().hash(), unix.load().unwrap().hash());
    assert_ne!(Folder::new().load().unwrap().hash(), unix.load().unwrap().hash());
}

#[test]
fn binary_files_are_never_altered() {
    for (path, bytes) in
        [("scenes/a.rgs", &b"FBAF\r\n\r"[..]), ("assets/a.bin", b"\xef\xbb\xbf\r\n")]
    {
        assert_eq!(&*version(&[(path, bytes)]).unwrap().get(path).unwrap().bytes, bytes);
    }
}

#[test]
fn a_script_in_another_encoding_is_refused_with_its_line() {
    assert_refused(version(&[("scripts/a.lua", b"\n-- \xe4\n")]), "scripts/a.lua:2: ", "UTF-8");
    assert_refused(version(&[("game.toml", b"n\0a\0m\0e\0")]), "game.toml:1: ", "UTF-8");
}

#[test]
fn a_missing_part_is_named() {
    let folder = Folder::new();
    assert_refused(Version::load(&folder.path("nowhere"), &mut Mirror), "", "nowhere: cannot be");
    fs::rename(folder.path("scripts/rules.lua"), folder.path("scripts/Rules.lua")).unwrap();
    assert_refused(folder.load(), "scripts/rules.lua: ", "Rename 'scripts/Rules.lua'");
    fs::remove_dir_all(folder.path("scripts")).unwrap();
    assert_refused(folder.load(), "scripts/rules.lua: ", "return {}");
    fs::remove_file(folder.path("game.toml")).unwrap();
    assert_refused(folder.load(), "game.toml: ", "missing");
}

#[test]
fn a_wrong_path_gets_the_same_answer_on_every_platform() {
    let version = version(&[("scripts/utils.lua", b""), ("scenes/ball.rgs", b"abc")]).unwrap();
    assert_eq!(
        version.need("scripts/Utils.lua").unwrap_err(),
        "there is no file 'scripts/Utils.lua'. Did you mean 'scripts/utils.lua'?"
    );
    assert_eq!(&*version.level("scenes/ball.rgs").unwrap().bytes, b"cba");
    assert!(version.level("ball").unwrap_err().contains("Did you mean 'scenes/ball.rgs'?"));
    assert!(version.level("scripts/utils.lua").unwrap_err().contains("is not a scene"));
}

#[test]
fn a_program_without_fyrox_asks_for_a_pack() {
    let folder = Folder::new();
    assert!(Version::load(&folder.path(""), &mut NoScenes).is_ok());
    folder.write("scenes/a.rgs", "FBAF");
    assert_refused(Version::load(&folder.path(""), &mut NoScenes), "scenes/a.rgs: ", "kumpu pack");
}

#[test]
fn a_huge_file_is_refused() {
    let folder = Folder::new();
    folder.write("assets/song.wav", "");
    let file = fs::File::create(folder.path("assets/song.wav")).unwrap();
    file.set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_refused(folder.load(), "assets/song.wav: ", &MAX_FILE_BYTES.to_string());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn normalising_twice_changes_nothing(parts in vec("\r|\n|\u{feff}|a", 0..12)) {
        let normalise = |bytes: &[u8]| {
            version(&[("scripts/a.lua", bytes)]).unwrap().get("scripts/a.lua").unwrap().clone()
        };
        let once = normalise(parts.concat().as_bytes());
        prop_assert!(!once.bytes.contains(&b'\r'));
        prop_assert_eq!(normalise(&once.bytes), once);
    }
}
