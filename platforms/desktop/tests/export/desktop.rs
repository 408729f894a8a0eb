//! Exports for Linux and macOS. The one for Windows needs a real program, so it is in `cross`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::KUMPU;
use crate::assert_is_the_icon;
use crate::device::{Device, checkout, files_under, players_are, step_is};
use crate::display::Display;
use crate::process::Process;

/// The exporter looks no further than how a runtime begins.
const LINUX_STAND_IN: &[u8] = b"\x7fELF";
const MACOS_STAND_IN: &[u8] = b"\xcf\xfa\xed\xfe";

fn with_real_runtime(device: Device) -> Device {
    let player = fs::read(Path::new(KUMPU).with_file_name("kumpu-player"));
    device.add_runtime("linux/kumpu-player", &player.expect("build the whole workspace first"));
    device
}

fn with_stand_ins() -> Device {
    let device = Device::with_counter();
    device.add_runtime("linux/kumpu-player", LINUX_STAND_IN);
    device.add_runtime("macos/kumpu-player", MACOS_STAND_IN);
    device
}

fn names_in(folder: &Path) -> Vec<String> {
    let name = |path: &Path| path.strip_prefix(folder).unwrap().display().to_string();
    files_under(folder).iter().map(|path| name(path)).collect()
}

#[test]
fn an_exported_game_plays_in_an_empty_folder_with_the_checkout_out_of_reach() {
    let (device, display) = (with_real_runtime(Device::bare()), Display::new());
    let out = device.beside("out");
    Process::spawn(device.exporter("linux", &out).arg(checkout())).succeeds();
    assert_eq!(names_in(&out), ["game.kumpu", "icon.png", "king-of-the-hill"]);

    let hide = r#"mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@""#;
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c", hide, "sh"]);
    command.args([Path::new(KUMPU).parent().unwrap(), checkout()]);
    command.arg(out.join("king-of-the-hill")).current_dir(device.folder());
    command.args(["host", "--bind", "127.0.0.1", "--port", "0", "--start", "2", "--bots", "1"]);
    command.args(["--size", "640x360", "--state-every", "30", "--widgets", "../widgets.json"]);
    command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", device.data());
    let mut game = Process::spawn(command.env("DISPLAY", &display.name));
    let shows_the_game =
        || fs::read_to_string(device.beside("widgets.json")).is_ok_and(|it| it.contains("Blast"));
    game.next_where("state", |state| players_are(2)(state) && shows_the_game());
    display.run("xdotool", &["search", "--name", "King of the Hill"]);
    game.stop();
    assert!(game.all("script_error").is_empty(), "{:?}", game.all("script_error"));
    assert!(files_under(&device.folder()).is_empty());
}

#[test]
fn an_exported_game_joins_another_and_gets_its_authors_edits() {
    let (author, player) = (Device::with_counter(), with_real_runtime(Device::with_counter()));
    player.write("scripts/rules.lua", "return {}");
    player.rename_game("Plain");
    player.export("linux", &player.beside("out")).succeeds();
    let (_host, address) = author.host("");
    let arguments = format!("join {address} --bind 127.0.0.1 --download --state-every 10");
    let mut command = player.prepare(Command::new(player.beside("out/plain")), &arguments);
    let mut guest = Process::spawn(&mut command);
    guest.next_where("state", step_is(1));
    author.edit("scripts/rules.lua", "STEP = 1", "STEP = 5");
    guest.next_where("state", step_is(5));
}

#[test]
fn an_export_holds_the_pack_and_the_icon_and_replaces_the_one_before() {
    let device = with_stand_ins();
    let out = device.beside("a/new folder");
    device.export("linux", &out).succeeds();
    device.add_icon();
    device.write("notes.txt", "private");
    device.export("linux", &out).succeeds();
    device.run("pack --out ../packed.kumpu").succeeds();
    assert_eq!(names_in(&out), ["counter", "game.kumpu", "icon.png"]);
    assert!(
        fs::read(out.join("game.kumpu")).unwrap()
            == fs::read(device.beside("packed.kumpu")).unwrap()
    );
    assert_is_the_icon(&fs::read(out.join("icon.png")).unwrap(), 256);
}

#[test]
fn a_mac_bundle_has_the_games_name_and_icon() {
    let device = with_stand_ins();
    device.rename_game("Äijä & <Co>");
    device.add_icon();
    device.export("macos --id org.example.hill --release 7", &device.beside("out")).succeeds();
    let contents = device.beside("out/Äijä Co.app/Contents");
    let files = ["Info.plist", "MacOS/Äijä Co", "Resources/game.kumpu", "Resources/icon.icns"];
    assert_eq!(names_in(&contents), files);
    let list = fs::read_to_string(contents.join("Info.plist")).unwrap();
    for (key, value) in [
        ("Name", "Äijä &amp; &lt;Co&gt;"),
        ("Executable", "Äijä Co"),
        ("Identifier", "org.example.hill"),
        ("Version", "7"),
    ] {
        assert!(list.contains(&format!("CFBundle{key}</key><string>{value}</")), "{list}");
    }
    let icns = fs::read(contents.join("Resources/icon.icns")).unwrap();
    let length_at = |at: usize| u32::from_be_bytes(icns[at..at + 4].try_into().unwrap()) as usize;
    assert_eq!((&icns[..4], length_at(4), &icns[8..12]), (&b"icns"[..], icns.len(), &b"ic07"[..]));
    assert_is_the_icon(&icns[16..8 + length_at(12)], 128);
}

#[test]
fn any_name_makes_a_program_inside_the_folder() {
    let (long, cut) = ("🙂".repeat(64), "🙂".repeat(50));
    let names = [("../../x", "x"), ("game.kumpu", "game-kumpu"), ("?", "game"), (&long, &cut)];
    for (name, program) in names.into_iter().chain([("NUL", "nul-game"), ("Bo's 王", "bos-王")]) {
        let device = with_stand_ins();
        device.rename_game(name);
        device.export("linux", &device.beside("out")).succeeds();
        assert_eq!(fs::read(device.beside("out").join(program)).unwrap(), LINUX_STAND_IN);
    }
}

#[test]
fn an_export_overwrites_nothing_of_the_authors() {
    let device = with_stand_ins();
    device.run("pack --out game.kumpu").succeeds();
    let before = files_under(&device.folder());
    for out in [".", "scripts", "game.toml"] {
        for platform in ["linux", "android"] {
            let error = device.export(platform, Path::new(out)).fails();
            assert!(error.contains("no earlier export"), "{error}");
        }
    }
    assert_eq!(files_under(&device.folder()), before);
    assert!(device.read("game.toml").contains("Counter"));
}

#[test]
fn a_missing_or_wrong_runtime_is_told_with_the_way_to_get_one() {
    let device = Device::with_counter();
    device.add_runtime("macos/kumpu-player", LINUX_STAND_IN);
    device.add_runtime("windows/kumpu-player.exe", b"MZ and no more");
    for platform in ["linux", "windows", "macos", "android"] {
        let error = device.export(platform, &device.beside("out")).fails();
        assert!(error.contains(&format!("`./dev runtime {platform}`")), "{error}");
    }
    assert!(device.export("andriod", &device.beside("out")).fails().contains("'android'"));
    assert!(!device.beside("out").exists());
}

#[test]
fn a_broken_script_or_icon_is_not_exported() {
    let device = with_stand_ins();
    device.write("assets/icon.png", "not a picture");
    let error = device.export("linux", &device.beside("out")).fails();
    assert!(error.starts_with("assets/icon.png: "), "{error}");
    device.add_icon();
    device.write("scripts/rules.lua", "return {");
    let mut export = device.export("linux", &device.beside("out"));
    assert_eq!(export.next("script_error")["file"], "scripts/rules.lua");
    export.fails();
    assert!(!device.beside("out").exists());
}
