//! The APK, as Android's own tools see it. Its libraries are stand-ins: real ones need the NDK.

use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use kumpu_pack::Version;
use zip::{CompressionMethod, ZipArchive};

use crate::assert_is_the_icon;
use crate::device::{Device, checkout, files_under};
use crate::exports::output_of;
use crate::process::Process;

const LIBRARIES: [&str; 2] = ["arm64-v8a/libkumpu_android.so", "arm64-v8a/libc++_shared.so"];

fn author() -> Device {
    let device = Device::with_counter();
    for library in LIBRARIES {
        device.add_runtime(&format!("android/{library}"), format!("\x7fELF{library}").as_bytes());
    }
    device
}

fn badging(apk: &Path) -> String {
    output_of(Command::new("aapt2").args(["dump", "badging"]).arg(apk))
}

/// Fails unless the signature is good.
fn signer(apk: &Path) -> String {
    let report = output_of(Command::new("apksigner").args(["verify", "--print-certs"]).arg(apk));
    report.lines().find(|line| line.contains("certificate SHA-256")).unwrap().to_owned()
}

#[test]
fn an_apk_is_signed_and_aligned_and_holds_the_game() {
    let device = author();
    let apk = device.beside("new/counter.apk");
    device.add_icon();
    device.export("android --release 7", &apk).succeeds();
    signer(&apk);

    let badging = badging(&apk);
    for line in [
        "package: name='games.kumpu.counter' versionCode='7'",
        "sdkVersion:'27'",
        "targetSdkVersion:'35'",
        "application-label:'Counter'",
        "launchable-activity: name='android.app.NativeActivity'",
        "uses-gl-es: '0x30000'",
        "native-code: 'arm64-v8a'",
    ] {
        assert!(badging.to_lowercase().contains(&line.to_lowercase()), "no {line} in {badging}");
    }
    let asks = badging.lines().filter(|line| line.contains("-permission"));
    let needs = ["INTERNET", "CHANGE_WIFI_MULTICAST_STATE"]
        .map(|name| format!("uses-permission: name='android.permission.{name}'"));
    assert_eq!(asks.collect::<Vec<_>>(), needs);

    let mut zip = ZipArchive::new(fs::File::open(&apk).unwrap()).unwrap();
    assert_eq!(zip.len(), 6, "the manifest, and the five files below");
    let mut read = |path: &str, alignment: u64| {
        let (mut entry, mut bytes) = (zip.by_name(path).unwrap(), Vec::new());
        assert_eq!(entry.compression(), CompressionMethod::Stored, "{path}");
        assert_eq!(entry.data_start().unwrap() % alignment, 0, "{path}");
        entry.read_to_end(&mut bytes).unwrap();
        bytes
    };
    read("resources.arsc", 4);
    for library in LIBRARIES {
        assert!(read(&format!("lib/{library}"), 16_384).ends_with(library.as_bytes()));
    }
    let icon = badging.split("icon='").nth(1).unwrap().split('\'').next().unwrap();
    assert_is_the_icon(&read(icon, 4), 192);
    let game = Version::load(&device.folder(), &mut kumpu_pack::NoScenes).unwrap();
    assert_eq!(Version::from_archive(&read("assets/game.kumpu", 4)).unwrap().hash(), game.hash());
}

#[test]
fn the_manifest_names_the_library_that_the_android_crate_builds() {
    let device = author();
    let apk = device.beside("game.apk");
    device.export("android", &apk).succeeds();
    let dump = ["dump", "xmltree", "--file", "AndroidManifest.xml"];
    let manifest = output_of(Command::new("aapt2").args(dump).arg(&apk));
    let package = fs::read_to_string(checkout().join("platforms/android/Cargo.toml")).unwrap();
    let name = package.split('"').nth(1).unwrap().replace('-', "_");
    let (_, after) = manifest.split_once("android.app.lib_name").unwrap();
    assert!(after.lines().nth(1).unwrap().contains(&format!("\"{name}\"")), "{manifest}");
    assert!(LIBRARIES[0].ends_with(&format!("/lib{name}.so")));
}

#[test]
fn an_update_is_signed_with_the_same_key_which_only_its_owner_can_read() {
    let device = author();
    let (apk, key) = (device.beside("game.apk"), device.data().join("android-key.p12"));
    let said = output_of(&mut device.exporter("android", &apk));
    assert!(said.contains(&format!("Made the signing key {}", key.display())), "{said}");
    let (first, files) = (signer(&apk), files_under(&device.folder()));
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(files.len(), 3);

    device.edit("scripts/rules.lua", "STEP = 1", "STEP = 2");
    assert!(!output_of(&mut device.exporter("android --release 2", &apk)).contains("Made"));
    assert_eq!(signer(&apk), first);

    let elsewhere = author();
    Process::spawn(elsewhere.exporter("android", &apk).arg("--key").arg(&key)).succeeds();
    assert_eq!(signer(&apk), first);
}

#[test]
fn a_key_that_is_damaged_mistyped_or_in_the_game_is_refused_and_never_replaced() {
    let device = author();
    let (apk, key) = (device.beside("game.apk"), device.data().join("android-key.p12"));
    fs::create_dir(device.data()).unwrap();
    fs::write(&key, "damaged").unwrap();
    assert!(device.export("android", &apk).fails().contains("backup"));
    assert_eq!(fs::read(&key).unwrap(), b"damaged");
    assert!(device.export("android --key ../typo.p12", &apk).fails().contains("typo.p12"));
    assert!(!device.beside("typo.p12").exists());
    let error = device.export("android --key keys/mine.p12", &apk).fails();
    assert!(error.contains("inside the game's folder"), "{error}");
    assert!(!apk.exists());
}

#[test]
fn a_games_name_stays_text_and_gives_a_legal_id_of_its_own() {
    let device = author();
    let apk = device.beside("game.apk");
    let names = ["@string/x", "?<b>Bo's & \"%s\"</b> \\n", "2048", "王", "山 🙂"];
    let mut ids = Vec::new();
    for name in names {
        device.rename_game(name);
        device.export("android", &apk).succeeds();
        let (badging, printed) = (badging(&apk), name.replace('\\', r"\\").replace('"', "\\\""));
        assert!(badging.contains(&format!("application-label:'{printed}'")), "{badging}");
        let id = badging.split('\'').nth(1).unwrap().to_owned();
        assert!(id.parse::<kumpu_export::AppId>().is_ok() && !ids.contains(&id), "{id}");
        ids.push(id);
    }
    assert!(device.export("android --id hill", &apk).fails().contains("com.example.hill"));
}

#[test]
fn a_missing_tool_is_named_with_the_way_to_get_it() {
    let device = author();
    let exporter = || device.exporter("android", &device.beside("game.apk"));
    let error = Process::spawn(exporter().env("PATH", "").env_remove("ANDROID_HOME")).fails();
    assert!(error.contains("without aapt2") && error.contains("apt-get install"), "{error}");
    let error = Process::spawn(exporter().env("ANDROID_HOME", device.beside("sdk"))).fails();
    assert!(error.contains("sdk/build-tools") && error.contains("ANDROID_HOME"), "{error}");
}

#[test]
fn the_newest_tools_of_an_android_sdk_are_used() {
    let device = author();
    let (sdk, apk) = (device.beside("sdk"), device.beside("game.apk"));
    for folder in ["build-tools/9.0.0", "platforms/android-9", "platforms/android-35"] {
        fs::create_dir_all(sdk.join(folder)).unwrap();
    }
    let framework = "/usr/share/android-framework-res/framework-res.apk";
    std::os::unix::fs::symlink(framework, sdk.join("platforms/android-35/android.jar")).unwrap();
    std::os::unix::fs::symlink("/usr/bin", sdk.join("build-tools/35.0.1")).unwrap();
    Process::spawn(device.exporter("android", &apk).env("ANDROID_HOME", sdk)).succeeds();
    signer(&apk);
}
