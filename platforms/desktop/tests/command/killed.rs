//! Death in the middle of each kind of write. A limit on the size of files picks the moment: at that
//! byte the system ends the process, which gets no more chance to tidy up than under `kill -9`.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::KUMPU;
use crate::device::{Device, files_under, noise, step_is};

const SIGXFSZ: i32 = 25;

/// Kills the command three times over, each time in the first file that grows past `bytes`.
#[track_caller]
fn kill_at(bytes: u64, device: &Device, arguments: &str) {
    for _ in 0..3 {
        let mut limited = Command::new("prlimit");
        limited.args(["--core=0", &format!("--fsize={bytes}"), KUMPU]);
        let arguments = format!("{arguments} --bind 127.0.0.1 --seconds 60");
        let output = device.prepare(limited, &arguments).output().unwrap();
        assert_eq!(output.status.signal(), Some(SIGXFSZ), "{output:?}");
    }
    assert!(drafts(device).len() <= 1, "they pile up: {:?}", drafts(device));
}

fn drafts(device: &Device) -> Vec<PathBuf> {
    let mut files = files_under(device.folder().parent().unwrap());
    files.retain(|file| kumpu_pack::Draft::is_draft(file));
    files
}

#[track_caller]
fn assert_tidy(device: &Device) {
    assert_eq!(drafts(device), [] as [PathBuf; 0]);
}

fn contents(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let read =
        |file: PathBuf| (file.strip_prefix(folder).unwrap().into(), fs::read(&file).unwrap());
    files_under(folder)
        .into_iter()
        .filter(|it| !kumpu_pack::Draft::is_draft(it))
        .map(read)
        .collect()
}

#[test]
fn the_identity_is_whole_or_absent_and_settings_keep_what_they_had() {
    let device = Device::with_counter();
    kill_at(20, &device, "host --port 0");
    assert!(!device.data().join("identities/1.key").exists());
    device.host("").0.stop();
    assert_tidy(&device);

    // With no name in them, they are written again at the next start.
    let settings = device.data().join("settings.toml");
    fs::write(&settings, "server = '127.0.0.1:9'\n").unwrap();
    let before = contents(&device.data());
    kill_at(20, &device, "host --port 0");
    assert_eq!(contents(&device.data()), before);
    device.host("").0.stop();
    assert!(fs::read_to_string(settings).unwrap().contains("127.0.0.1:9"));
    assert_tidy(&device);
}

#[test]
fn a_download_keeps_the_files_that_were_whole() {
    let (ours, theirs) = (Device::with_counter(), Device::bare());
    ours.write("assets/large.wav", noise(1, 300_000));
    let (_host, address) = ours.host("");
    kill_at(100_000, &theirs, &format!("join {address} --download"));
    for (name, bytes) in contents(&theirs.data().join("downloads/1")) {
        assert_eq!(name.to_str().unwrap(), kumpu_pack::Hash::of(&bytes).to_string());
    }
    let mut guest = theirs.join(&address, "--download");
    guest.next_where("state", step_is(1));
    guest.stop();
    assert_tidy(&theirs);
}

#[test]
fn the_pack_from_before_stays() {
    let device = Device::with_counter();
    device.run("pack --out ../game.kumpu").succeeds();
    device.edit("scripts/rules.lua", "STEP = 1", "STEP = 2");
    kill_at(500, &device, "pack --out ../game.kumpu");
    assert!(step_is(1)(&device.host("../game.kumpu").0.next("state")));
    device.run("pack --out ../game.kumpu").succeeds();
    assert_tidy(&device);
}

#[test]
fn an_export_can_be_run_again_whichever_file_it_died_in() {
    let device = Device::with_counter();
    for (platform, start) in [("linux", *b"\x7fELF"), ("macos", *b"\xcf\xfa\xed\xfe")] {
        let runtime = [&start[..], &noise(2, 2_000_000)].concat();
        device.write(&format!("../runtimes/{platform}/kumpu-player"), runtime);
        let export =
            |out| format!("export {platform} --runtimes ../runtimes --out ../{platform}/{out}");
        let result = |out| contents(&device.folder().with_file_name(platform).join(out));
        device.run(&export("whole")).succeeds();
        for (out, bytes) in [("in-pack", 500), ("in-program", 1_000_000), ("whole", 1_000_000)] {
            let whole = result("whole");
            kill_at(bytes, &device, &export(out));
            assert!(result(out).iter().all(|file| whole.contains(file)), "one is half written");
            device.run(&export(out)).succeeds();
            assert!(result(out) == whole);
            assert_tidy(&device);
        }
    }
}

#[test]
fn new_finishes_the_game_that_it_had_begun() {
    let device = Device::bare();
    kill_at(8_000, &device, "new .");
    assert!(!device.folder().join("game.toml").exists());
    device.run("new .").succeeds();
    let untroubled = Device::bare();
    untroubled.run("new .").succeeds();
    assert!(contents(&device.folder()) == contents(&untroubled.folder()));
    assert_tidy(&device);
}

#[test]
fn a_recording_that_never_began_is_not_in_the_way_of_the_next() {
    let device = Device::with_counter();
    let (waiting, _) = device.host("--start 2 --record match.replay");
    assert!(device.run("host --port 0 --record match.replay").fails().contains("exists"));
    drop(waiting);
    let (mut host, _) = device.host("--record match.replay");
    host.next_where("state", |state| state["tick"] == 20);
    drop(host);
    device.run("replay match.replay --state-every 10").next_where("state", step_is(1));
}
